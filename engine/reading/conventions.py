"""What people and their tools call things. A new convention is one more word here."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..base.spelling import compact, fold


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MNIST_COLUMN = "mnist_index"
PIXELS_COLUMN = "pixels_28x28"
PART_COLUMN = "table_part"
"""The name by which options refer to the parts of concatenated tables, which have no column."""

# Whole column names, compared by `compact`.
LABEL_NAMES = _words("""
    label labels y ytrue truey ytest yval yactual true truth truelabel truelabels trueclass actual
    actuals actuallabel actualclass obs observed target targets class groundtruth gt gold goldlabel
    outcome reference etiqueta etiquetas clase real clasereal etiquetareal valorreal objetivo verdad
    indexedlabel labelindexed labelindex labelidx
""")
OUTCOME_NAMES = _words("fraud isfraud churn churned survived")
"""Names for the label, where no column has one of `LABEL_NAMES`."""
TRUTH_WORDS = _words("true real actual expected correct gold gt groundtruth observed target")
CLASS_WORDS = _words("label labels class category y outcome target")
"""Words that name the label when joined to one of `TRUTH_WORDS`, as in `real_label`."""
EXPLICIT_TRUTH_WORDS = _words("true truth gold gt groundtruth actual actuals ytrue")
LABEL_WORDS = _words("label labels y outcome target etiqueta real observed expected")
"""Words that mark the truth within a longer name: surely, and perhaps."""
VERDICT_WORDS = _words("""
    correct incorrect correctness wrong error match matches hit misclassified tp fp fn tn acierto
""")
"""Words for whether a prediction was right."""
TAG_WORDS = _words(
    "tags topics genres categories classes codes emotions intents findings etiquetas"
)
"""What labels are called where a row has several."""
_TRUTH_NAMES = {"expected", "esperado"}.union(
    *((truth + kind, kind + truth) for truth in TRUTH_WORDS for kind in CLASS_WORDS)
)
_TRUTH_NAMING = TRUTH_WORDS | CLASS_WORDS | LABEL_NAMES | TAG_WORDS | {"ground"}
_FILLER_WORDS = _words("is has test val id ids idx index name names text numeric list hot multi of")
INDEX_NAMES = _words("""
    id ids index idx row rowid rowids rowindex rowname rownames inst unnamed0 key uuid guid muestra
    sample indice mnistindex
""")
ROW_NUMBER_NAMES = _words("index idx row rowindex rowname rownames inst unnamed0 indice")
"""The index names that often restart from 0 where tables were concatenated."""
MODEL_COLUMN_NAMES = _words("""
    model models modelname modelid modeltype method classifier clf algorithm algo learner learnerid
    estimator wflowid config modelo metodo clasificador algoritmo
""")
EVERYDAY_MODEL_NAMES = _words("model modelid modeltype modelo method metodo config")
"""The model column names that a car, a payment or a machine has too."""
TASK_NAMES = _words("task taskid taskname dataset datasetname endpoint tarea")
SPLIT_NAMES = _words("""
    split splits datasplit set subset partition dataset data phase stage particion conjunto
""")
FOLD_NAMES = _words("""
    fold folds kfold cvfold foldid foldidx foldindex foldno foldnum foldnumber outerfold testfold
    foldassignment cv resample pliegue
""")
REPEAT_NAMES = _words("repeat rep repetition repeticion")
"""Rounds of repeated cross-validation, in each of which every case appears."""
TIME_WORDS = _words("t time times duration days weeks months years yrs tiempo dias meses anos")
FOLLOW_UP_WORDS = _words("follow followup futime fu tte survtime stime seguimiento")
EVENT_WORDS = _words("""
    event status death dead died deceased mortality relapse recurrence progression failure survival
    surv os pfs dfs rfs fustat evento muerte recaida supervivencia
""")
LINKING_WORDS = _words("to of in up last until observed overall free de hasta en")
COUNT_NAMES = _words("""
    count count1 countstar counts n cnt freq frequency numrows nrows rowcount conteo frecuencia
""")
GROUP_SIZE_NAMES = _words("size total 0 f0 c2 col2 cases casos")
"""What pandas and warehouses call a count, and people also call a feature."""
WEIGHT_NAMES = _words("weight weights sampleweight sampleweights peso pesos")
PARTITION_NAMES = SPLIT_NAMES | FOLD_NAMES
DESIGN_NAMES = PARTITION_NAMES | REPEAT_NAMES | MODEL_COLUMN_NAMES | TASK_NAMES
"""Names of the columns that say how a study's rows are arranged."""
BOOKKEEPING = _words("split set usage iter iteration epoch") | FOLD_NAMES | REPEAT_NAMES
BOOKKEEPING |= MODEL_COLUMN_NAMES | COUNT_NAMES | WEIGHT_NAMES
CONFIDENCE_NAMES = _words("""
    predictionscore prediction confidence conf confianza maxprob maxproba topscore top1score
    top1prob top1conf top1confidence predictionconfidence
""")
"""Names that, beside a predicted class, are likely to be the confidence in that class."""

# Words within a column name, found by `tokens`.
SCORE_WORDS = _words("""
    score scores prob probs proba probas probability probabilities p phat logit logits risk margin
    decision confidence conf output outputs likelihood softmax yprob yproba yscore predprob
    predproba ypredproba rawprediction predictionscore puntaje puntuacion probabilidad riesgo
    confianza propensity oof probabilidade probabilite probabilitas wahrscheinlichkeit
""")
EVERYDAY_WORDS = _words("risk riesgo margin decision output outputs")
"""The score words that features have too."""
MODEL_WORDS = _words("""
    sgd forest rf svm svc nn mlp knn logreg logistic xgb xgboost lgb lgbm lightgbm catboost
    adaboost boosting gbm bayes lda qda glm cnn lstm
""")
RIVAL_WORDS = _words("baseline champion challenger ours ensemble bert gpt resnet vit")
"""More words, besides `MODEL_WORDS`, that name models as the values of a `method` column."""
MACHINE_WORDS = _words("model modelo clf classifier llm judge")
_JUDGE_WORDS = _words("judge grader evaluator eval verdict juez")
_REASON_WORDS = _words("reason reasons reasoning rationale explanation justification critique")
MODEL_INITIALS = _words("lr dt nb gb")
"""Abbreviations that mean a model only as a whole name, with values from 0 to 1."""
PREDICTION_WORDS = _words("""
    pred preds predict predicted prediction predictions ypred yhat hat response predictionlabel
    top1 top1class top1label prediccion predicho predicha predicao predito prediksi vorhersage
""")
OUTPUT_WORDS = SCORE_WORDS | MODEL_WORDS | PREDICTION_WORDS | {"y"}
FORECAST_WORDS = (SCORE_WORDS | PREDICTION_WORDS) - EVERYDAY_WORDS
FORECAST_WORDS -= _words("score scores puntaje puntuacion response")
"""The output words that features do not have."""
STATISTIC_WORDS = _words("""
    std sd var variance entropy uncertainty threshold thresh cutoff loss lower upper time ms
""")
"""Words for a number about a score, or about the run, that is no score itself."""
ROLE_WORDS = SCORE_WORDS | PREDICTION_WORDS | _TRUTH_NAMING | _FILLER_WORDS
PERSON_WORDS = _words("""
    patient subject participant person customer client user account speaker household mrn pid
    patientid subjectid userid customerid subjid usubjid paciente sujeto cliente usuario
""")
"""Words for someone with several rows. Alone or with `NUMBERING_WORDS`, they name an id."""
NUMBERING_WORDS = _words("id ids no nr num number code key uuid name numero codigo")
NEUTRAL_STEMS = _words("class classes clase label column col model")
"""Prefixes of a class that say no more than a single letter, whereas `topic` names a feature."""
RAW_WORDS = _words("raw rawprediction logit logits")
"""Scores that a column of probabilities from the same model makes redundant."""
RUN_WORDS = _words("""
    variant run seed version experiment exp checkpoint ckpt epoch system prompt candidate pipeline
    arch architecture variante semilla experimento ejecucion sistema
""")
DATE_WORDS = _words("date datetime day week month year period fecha")
CASE_WORDS = REPEAT_NAMES | FOLD_NAMES | DATE_WORDS | _words("""
    sex gender age race ethnicity site center centre hospital clinic ward arm treatment treated
    cohort stratum strata block batch plate region country city state language lang side eye visit
    wave trial session sexo genero edad centro sitio brazo tratamiento cohorte lote pais
""")  # fmt: skip
"""Words for what studies are balanced by."""
RESULT_WORDS = OUTPUT_WORDS | _words("""
    correct right wrong hit error loss entropy latency time timestamp ms seconds elapsed duration
    runtime tokens
""")
"""Words for what may differ between two models' rows about one case."""

# Cells.
OPPOSITES = (
    ("1", "0"), ("1", "-1"), ("true", "false"), ("yes", "no"), ("si", "no"), ("y", "n"),
    ("t", "f"), ("+", "-"), ("positive", "negative"), ("pos", "neg"), ("positivo", "negativo"),
    ("verdadero", "falso"), ("sick", "healthy"), ("enfermo", "sano"), ("malignant", "benign"),
    ("case", "control"), ("disease", "healthy"), ("diseased", "healthy"), ("abnormal", "normal"),
    ("present", "absent"), ("spam", "ham"), ("fraud", "legit"), ("anomaly", "normal"),
    ("fake", "real"),
)  # fmt: skip
"""The conventional positive classes, each with its usual negative."""
POSITIVE_CLASSES, NEGATIVE_CLASSES = map(frozenset, zip(*OPPOSITES, strict=True))
SPLIT_WORDS = {
    "training": _words("train training trn fit derivation entrenamiento"),
    "validation": _words("""
        val valid validate validation dev tune tuning calib calibration validacion
    """),
    "test": _words("test testing tst holdout heldout oot prueba"),
}
EVERYDAY_SPLIT_WORDS = _words("fit dev tune tuning calib calibration")
"""The split words that are too common to name a split's flag on their own."""
DEVELOPMENT_WORDS = _words("development dev discovery desarrollo derivacion")
EXTERNAL_WORDS = _words("external replication externa")
CASE_VALUES = _words("m f male female treatment treated placebo control")
UNDECIDED_CLASSES = _words("""
    indeterminate undetermined equivocal inconclusive uncertain unknown unsure indeterminado dudoso
""")
UNREMARKABLE_CLASSES = _words("benign normal healthy control legit legitimate ham sano benigno")
"""Classes beside which any other is the positive one."""
NEGATIONS = ("not", "non", "no")
YES_WORDS = _words("1 true t yes y si verdadero")
NO_WORDS = _words("0 false f no n falso")
"""Spellings of one answer, which a file put together from several may mix."""
UNLABELLED = _words("-1 -100")
"""How scikit-learn and PyTorch mark a row with no class."""
SUMMARY_ROWS = _words("""
    total totals totales grandtotal sum suma count mean average promedio median sd std stdev min max
    accuracy auc rocauc
""")
COMMENT_MARKS = ("#", "```")
_UNSPACED = {
    "预测": "pred", "概率": "prob", "得分": "score", "置信度": "confidence", "真实": "true",
    "实际": "actual", "标签": "label", "类别": "class", "予測": "pred", "確率": "prob",
    "正解": "true",
}  # fmt: skip
"""Chinese and Japanese words, which no space sets apart from the rest of a name."""


@lru_cache(4096)
def tokens(name: str) -> frozenset[str]:
    """Return a name's words in lower case, and the whole name compacted."""
    return frozenset([*(piece for piece in pieces(name) if not piece.isdigit()), compact(name)])


def words(name: str) -> frozenset[str]:
    """Return `tokens`, less the whole name where it has several words."""
    return tokens(name) - {compact(name)} or frozenset([compact(name)])


@lru_cache(4096)
def pieces(name: str) -> tuple[str, ...]:
    """Return a name's words and numbers in order."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    parted = re.sub("|".join(_UNSPACED), lambda match: f" {_UNSPACED[match[0]]} ", parted)
    return tuple(re.findall(r"[^\W\d_]+|[0-9]+", fold(parted)))


def share_a_pattern(name: str, other: str) -> bool:
    """Whether two names begin or end alike, as `run1` and `run2` or `old_score` and `score` do."""
    return pieces(name)[:1] == pieces(other)[:1] or pieces(name)[-1:] == pieces(other)[-1:]


def is_truth_name(name: str) -> bool:
    """Whether it is such as `true_label`, which no tool would call its prediction."""
    return compact(name) in _TRUTH_NAMES


@lru_cache(4096)
def names_truth(name: str) -> bool:
    """Whether it has only such words as in `y_true`, `gold_labels` or `tags`."""
    return bool(words(name) & _TRUTH_NAMING) and words(name) <= _TRUTH_NAMING | _FILLER_WORDS


def subject_of(name: str) -> frozenset[str]:
    """Return the words that say what or whose a column is: `churn` for `churn_proba`."""
    return words(name) - ROLE_WORDS


def names_a_model(name: str) -> bool:
    """Whether it is such as `svm`, `bert_score`, `model_b` or `LR`."""
    if "target" in words(name) and not is_output_name(name):  # what a model is to predict
        return False
    model_words = MODEL_WORDS | RIVAL_WORDS | MACHINE_WORDS
    return bool(tokens(name) & model_words) or compact(name) in MODEL_INITIALS


def names_true_class(name: str) -> bool:
    """Whether it is any of the conventional names for one column of true classes."""
    return compact(name) in LABEL_NAMES | OUTCOME_NAMES or is_truth_name(name)


def is_index_name(name: str) -> bool:
    return compact(name) in INDEX_NAMES or "id" in tokens(name)


def is_person_name(name: str) -> bool:
    """Whether it is such as `patient`, `Subject ID` or `customer_no`, but not `patient_age`."""
    return bool(words(name) & PERSON_WORDS) and words(name) <= PERSON_WORDS | NUMBERING_WORDS


def is_id_name(name: str) -> bool:
    return is_index_name(name) or is_person_name(name)


def is_score_name(name: str) -> bool:
    has_word = tokens(name) & (SCORE_WORDS | MODEL_WORDS) and "pvalue" not in tokens(name)
    return bool(has_word) and not is_index_name(name)


def is_prediction_name(name: str) -> bool:
    is_run_together = compact(name).startswith("predicted")
    return bool(tokens(name) & PREDICTION_WORDS or is_run_together) and not is_index_name(name)


def is_output_name(name: str) -> bool:
    return is_score_name(name) or is_prediction_name(name)


def may_be_output(name: str) -> bool:
    return is_output_name(name) or names_a_model(name)


def gives_reasons(name: str, outputs: Iterable[str]) -> bool:
    """Whether it is why a model answered so: `judge_reason`, but not `reason_for_visit`."""
    whose = _JUDGE_WORDS.union(*map(words, outputs))
    return bool(words(name) & _REASON_WORDS) and subject_of(name) <= _REASON_WORDS | whose


def is_conventional(name: str) -> bool:
    """Whether a cell reads like the name of a column, rather than a title that mentions one."""
    if len(name) > 60 or len(name.split()) > 3 or not name.strip("0123456789+-., "):
        return False
    return compact(name) in LABEL_NAMES or is_output_name(name)
