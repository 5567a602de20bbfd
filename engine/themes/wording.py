"""English words that say how research is done and reported, whatever it is about.

They start what the data then carries on: see `subjects`. No word here names a subject of any field.
"""

# Alone or with each other these name nothing: "risk factors", "patient outcomes". "Stem cell" has a subject.
PLAIN = """
ability abnormality absence abstract account accuracy acid action activation activity addition administration
advance advantage agent aim alteration amount analysis answer application approach area article aspect assay
assessment associated association author background based basis benefit capacity case cause cell center centre
challenge change characteristic characterization class classification clinical combination compared comparison
complex component composition compound concentration concept conclusion condition consequence consideration
content context contribution control correlation course criteria criterion current curve data day decrease
decreased degree demonstration description design detection determinant determination development difference
different discussion disease disorder distribution dose duration early effect effectiveness efficacy
efficiency element estimation evaluation event evidence examination example experience experiment experimental
exposure expression factor feature field finding first follow form formation found four fraction framework
frequency function future general good group help high higher hour human identification impact implication
importance improvement incidence increase increased index indication indicator individual induced induction
influence info information inhibition insight interaction intervention introduction investigation involvement
isolation issue item large late left lesson level line literature localization long loss low lower man
management material mean measure measurement mechanism method methodology minute mode model modification
modulation month nature need needed new non normal novel number objective observation occurrence old
opportunity outcome overview paper parameter part participant pathway patient pattern people percent
performance period person perspective phase point population possibility potential practice prediction
predictor preparation presence presentation primary principle problem procedure process product production
profile program programme progress progression project property purpose quality question range rate ratio
reaction reduction reference region regulation related relation relationship release relevance report research
response result review right risk role sample scale score second series service setting severity short sign
significance significant site size small solution source specific stage state status strategy structure study
subject support symptom syndrome system target task technique term test testing thanks theory therapy thing
three time tool total treatment trend two type unit up update usage use used using utility value variable
variation view vitro vivo volume wanted way week work year
mg ml kg mm cm nm min iu ii iii iv and of
"""

# Numbers are terms only in a phrase. These make them plain words.
NUMBERED = ("type 1", "type 2", "type 3", "type I", "phase 1", "phase 2", "phase 3")

# These have another sense in each field. Alone, one is a subject only where its records are unusually alike.
AMBIGUOUS = """
abundance acceptance acceptor access acquisition adaptation adhesion adhesive age aggregation agonist
alignment angle anterior arm aromatic array assembly attachment augmentation axis back balance band barrier
base beam bed behavior bis black block blockade blocker body bond box branch bridge burden canal capsule
carrier chain channel charge circuit clock cluster coil cold color column community competency composite
compression conjugate consensus conservation construction consumption contact contraction conversion core
coupling coverage crisis cycle decay defect deficit degeneration degradation delivery density deposition
deprivation derivative device differentiation diffuse diffusion dioxide disc discharge displacement dissection
distance distress diversity domain donor doping dot drain drainage dynamics echo edge editing elevation
emission energy engagement enhancement ensemble envelope environment evolution exchange excitation expansion
extension extract facility failure fall fate feeding fiber film filter fixation flap flow fluid fly force
formulation fragment functionalization functioning fusion gap generation gland grade gradient graft graph
guest hair head healing heat home host hybrid hydration identity impairment implantation inferior injection
insertion instability intake integration intensity intention interface interval joint junction labeling labor
landscape layer length light line link linkage load loop map mapping marker mass matrix matter maturation
medium migration mild mismatch mobility module motion movement nano needle network night node nucleus object
obstruction oil older onset operation orientation oxide partner pattern perception permeability phase photo
plaque plasticity plate platform polarization pool position posterior power preservation pressure probe
processing projection radius reading recall receptor recognition reconstruction recovery remodeling removal
repair replacement replication resistance resistant resolution restriction retention retrieval revision ring
road rod root rupture salt satisfaction scan scattering season secretion segment selection selectivity
sensitivity sensor separation sequence sex sham shear sheet shell shift shock signal signature slope space
species spectrum speed stability stabilization stiffness stimulation storage strain strand stream strength
stress substance substrate summer superior surface surveillance switch tear tension texture thickness
threshold tissue tolerance tract trafficking training trait transfer transition translation transmission
transport tube twin tyrosine uptake vector vehicle velocity version vessel visit volatile voltage
vulnerability wall wave weight white willingness window word yellow yield zone
"""

# At either end of a phrase these add nothing: "cancer patients" and "treatment of migraine" are no subjects.
FILLERS = """
analysis approach associated based case change clinical control data diagnosis effect efficacy evaluation
experimental expression group human increased induced level management mechanism method model new normal
novel outcome patient people potential primary related research response result risk role sample study
subject treatment use using
"""

# What a journal calls its own departments.
NOTICES = """
addendum announcement comment commentary correction correspondence corrigendum editor editorial errata erratum
foreword letter memoriam obituary preface proceedings re rejoinder reply retracted retraction transl withdrawn
"""

# Study designs and statistics. So is a phrase of one of these and plain words: "retrospective cohort study".
METHODS = """
area under curve, blind, blinded, case control, case report, case series, case study, cohort, comparative,
confidence interval, controlled, cox, cox regression, cross-over, cross-sectional, crossover, delphi,
double-blind, feasibility study, focus group, follow-up, hazard ratio, interview, kaplan, kaplan-meier,
meier, linear regression, literature review, logistic regression, longitudinal, mendelian randomization,
meta-analysis, meta-analyses, mixed methods, multicenter, multicentre, multivariable, multivariate,
narrative review, nationwide, network meta-analysis, nomogram, observational, odds ratio, open-label,
pilot study, pilot trial, placebo, pooled analysis, population-based, predictive value, propensity score,
prospective, psychometric, qualitative, questionnaire, randomised, randomized,
receiver operating characteristic, regression analysis, regression model, relative risk, reliability,
retrospective, review of the literature, roc, scoping review, single-center, single-centre, study protocol,
survey, systematic, trial, univariate, validation, validity
"""
