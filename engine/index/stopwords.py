"""Function words. No word here has a subject, so "system", "cell" and "back" are not among them."""

from functools import cache

import numpy as np

from engine.arrays import Array

ENGLISH = """
a about above across after again against all almost along already also although always am among amongst an
and another any anybody anyone anything are aren't around as at be became because become becomes been before
being below beside besides between beyond both but by can can't cannot could couldn't despite did didn't do
does doesn't doing don't done down due during each eg either else enough especially et etc even ever every
everyone everything except few for from further furthermore had hadn't has hasn't have haven't having he
he'd he'll hence her here hers herself him himself his how however i i'd i'll i'm i've ie if in indeed
instead into is isn't it it'll its itself just least less let like many may maybe me might more moreover
most mostly much must my myself namely neither never nevertheless no nobody none nor not nothing now of off
often on once one only onto or other others otherwise our ours ourselves out over own per perhaps quite
rather really respectively same several shall she she'd she'll should shouldn't since so some somebody
someone something sometimes still such than that the their theirs them themselves then there thereafter
thereby therefore these they they'd they'll they're they've this those though through throughout thus to
together too toward towards under unless until up upon us versus very via vs was wasn't we we'd we'll we're
we've well were weren't what whatever when whenever where whereas whereby whether which while who whom whose
why will with within without won't would wouldn't yet you you'd you'll you're you've your yours yourself
"""

# Each list applies only to texts in its language: in English "die", "DES" and "con" mean something.
OTHER_LANGUAGES = (
    """aber als am an auch auf aus bei beim bis da das dass dem den der des die diese diesem diesen dieser
    dieses durch ein eine einem einen einer eines er es für gegen haben hat ihre im in ist jedoch kann keine
    können mehr mit nach nicht noch nur ob oder ohne sehr sich sie sind so sowie um und unter über vom von
    vor war waren was wenn werden wie wir wird wurde wurden zu zum zur zwischen""",
    """à a ainsi après au aussi aux avec avoir ce ces cet cette chez comme d'un d'une dans de depuis des
    deux donc dont du elle elles en entre est et été étaient était être il ils la le les leur leurs lors
    mais même ne nos notre nous on ont ou où par pas peut peuvent plus pour que qui sa sans se selon ses si
    son sont sous sur tous tout très un une""",
    """a al ante como con cuando de del desde donde durante e el en entre era es esta estas este estos está
    fue fueron ha han hasta la las le lo los más mediante muy ni no o para pero por puede que se según ser
    si sido sin sobre son su sus también tanto tiene tras un una uno y ya""",
    """a ao aos as à com como da das de do dos e em entre essa esse esta este é foi foram há já mais mas
    muito na nas no nos não o os ou para pela pelo por quando que se sem sendo ser seu sobre sua são também
    tem um uma""",
    """a ad ai al alla alle anche che come con da dal dalla degli dei del dell della delle di dopo e ed
    essere è fra gli ha hanno i il in la le lo loro ma nei nel nella nelle non o per più può quale questa
    questi questo se si sono stata stati stato su sul sulla tra un una uno""",
    """aan al als bij dan dat de deze die dit door een en er haar hebben heeft het hij hun in is kan kunnen
    maar meer met na naar niet nog of om onder ook op over te tot tussen uit van voor waren was wat we wel
    werd werden worden wordt ze zich zijn""",
    """а без был была были было в во все для до его если же за и из или их к как на не но о об от по после при
    с со так также то только у что это""",
)

# These are in a script of their own, so they need no test of the language. The paper's terms keep them.
HINDI = """अपने इस उस एक और कर करने का कि किया की के को गया जो तक था थी थे नहीं ने पर भी में यह या लिए वह से हम
ही है हैं हो"""


@cache
def stop_lists() -> dict[str, int]:
    """For each stop word, a bit for every list that has it. English is the lowest."""
    lists: dict[str, int] = {}
    for language, words in enumerate((ENGLISH, *OTHER_LANGUAGES)):
        for word in words.split():
            lists[word] = lists.get(word, 0) | 1 << language
    return lists


def stopped(languages: Array, text_of: Array, texts: int) -> Array:
    """Which tokens are stop words: in English, or in another language that their text has plenty of."""
    english = languages & 1 == 1
    other = np.flatnonzero((languages > 0) & ~english)
    enough = np.maximum(2, np.bincount(text_of[english], minlength=texts) / 3)
    spoken = np.ones(texts, np.uint8)
    for language in range(1, len(OTHER_LANGUAGES) + 1):
        uses = np.bincount(text_of[other[languages[other] >> language & 1 == 1]], minlength=texts)
        spoken[uses >= enough] |= 1 << language
    english[other] = languages[other] & spoken[text_of[other]] > 0
    return english
