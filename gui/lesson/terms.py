"""The glossary: each term, and what it means in plain sentences."""

from engine.base.translation import N_
from engine.metrics.registry import METRICS, ON_REQUEST, PICKABLE

_METRICS = *PICKABLE, *(METRICS[key] for key in ON_REQUEST)

# fmt: off
TERMS = (
    *(metric.glossary or (metric.name, metric.answers) for metric in _METRICS),
    (N_("Area under the ROC curve (ROC AUC)"),
     N_("The chance that a random positive case scores higher than a random negative one. "
        "Guessing gets one half, and a perfect model gets 1.")),
    (N_("Average precision (PR AUC)"),
     N_("The area under the precision-recall curve, summed in steps. Guessing gets about the "
        "prevalence, and a perfect model gets 1.")),
    (N_("Calibration"),
     N_("How well probabilities match what happens. Of the cases given 80%, about 80% should be "
        "positive.")),
    (N_("Classifier (model)"),
     N_("A rule that assigns each case to a class, usually by way of a score.")),
    (N_("Cluster"),
     N_("Cases that belong together, such as the visits of one patient. They tell less than as "
        "many unrelated cases would.")),
    (N_("Confidence interval"),
     N_("The range of true values that the data are consistent with. A 95% interval is made so "
        "that it holds the true value in 95 of 100 samples.")),
    (N_("Confusion matrix"),
     N_("A table that counts the cases by their true class, in rows, and their predicted class, "
        "in columns. The diagonal holds the correct ones.")),
    (N_("Cross-validation"),
     N_("The data are cut into parts called folds. Each fold is scored by a model that was "
        "trained on the others.")),
    (N_("False negative (FN)"),
     N_("A positive case that is predicted negative, such as an illness that a test overlooks. "
        "It is also called a miss, or a type II error.")),
    (N_("False positive (FP)"),
     N_("A negative case that is predicted positive, such as a healthy person who is told they "
        "are ill. It is also called a false alarm, or a type I error.")),
    (N_("Feature"),
     N_("One of the numbers that describe a case to a model. An image of 28 by 28 pixels has "
        "784.")),
    (N_("Harmonic mean"),
     N_("An average that stays near the smaller of two numbers: twice their product, divided by "
        "their sum.")),
    (N_("Hyperplane"),
     N_("The flat boundary that a linear classifier draws between two classes. The farther a "
        "case lies on the positive side, the higher its score.")),
    (N_("Label (true class)"),
     N_("The class that a case really belongs to. Predictions are judged against it.")),
    (N_("Likelihood ratio"),
     N_("How many times as likely a result is in a positive case as in a negative one.")),
    (N_("MNIST"),
     N_("A public collection of 70,000 handwritten digits: 60,000 to train on and 10,000 to "
        "test on.")),
    (N_("Positive class"),
     N_("The class that is being looked for, such as a disease or the digit 5. It need not be "
        "good news.")),
    (N_("Precision-recall curve"),
     N_("Precision against recall, at every threshold. Better models come closer to the top "
        "right corner.")),
    (N_("Precision-recall trade-off"),
     N_("A stricter threshold flags fewer cases. Recall can only fall or stay, while precision "
        "usually rises.")),
    (N_("Prevalence"),
     N_("The share of all cases that are positive. When it falls, so does precision, even with "
        "the same model and threshold.")),
    (N_("ROC curve"),
     N_("Recall against the false positive rate, at every threshold. Guessing follows the "
        "diagonal, and better models come closer to the top left corner.")),
    (N_("Score"),
     N_("The number that a model gives a case, to say how positive it looks. It need not be a "
        "probability.")),
    (N_("SGD"),
     N_("Stochastic gradient descent: training by small corrections, one case at a time. In the "
        "examples, “sgd” is a linear classifier trained that way.")),
    (N_("Slice (subgroup)"),
     N_("The cases that have something in common, such as a site or an age group. A model can "
        "do well overall and badly on a slice.")),
    (N_("Test set"),
     N_("Cases that played no part in training or in choosing the threshold. They show how the "
        "model does on new data.")),
    (N_("Threshold (cut-off)"),
     N_("The score at which the prediction changes from negative to positive.")),
    (N_("True negative (TN)"),
     N_("A negative case that is predicted negative. It is also called a correct rejection.")),
    (N_("True positive (TP)"),
     N_("A positive case that is predicted positive. It is also called a hit.")),
)
# fmt: on
