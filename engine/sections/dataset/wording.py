"""Which clinical words are true of a dataset."""

from ...base.vocabulary import Vocabulary
from ...dataset.dataset import Dataset


def clinical_words(dataset: Dataset | None) -> Vocabulary:
    """Return the clinical vocabulary, which says "patients" only where that is true."""
    if dataset is None:
        return Vocabulary(True, are_cases_patients=True, are_rows_patients=True)
    is_clustered = dataset.sampling.shared_clusters is not None
    return Vocabulary(True, not is_clustered, not (is_clustered or dataset.sampling.is_counted))
