"""The words that Limen uses: those of machine learning, or the clinic's (PPV, marker, cut-off)."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Vocabulary:
    is_clinical: bool = False
    are_cases_patients: bool = False
    """False for clustered data, where one patient may be several cases."""
    are_rows_patients: bool = False
    """False for clustered data too, and for a table whose rows hold counts."""

    @property
    def domains(self) -> list[str]:
        """The names of its catalogues in `engine/locale`, the most specific first."""
        applies = {
            "rows-as-patients": self.are_rows_patients,
            "cases-as-patients": self.are_cases_patients,
            "clinical": self.is_clinical,
            "limen": True,
        }
        return [domain for domain in applies if applies[domain]]


GENERAL = Vocabulary()
