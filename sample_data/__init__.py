"""About 2,000 fictional HIV/AIDS records. No study in them took place, and they back no claim."""

from pathlib import Path

SAMPLE = Path(__file__).with_name("sample.nbib")
