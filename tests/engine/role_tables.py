"""Tables as tools write them: those that open at once, and those that raise a question."""

import numpy as np

from tests.engine.test_meanings import (
    CUT,
    FLAG,
    NOISE,
    PETS,
    ROWS,
    SHARES,
    SOME,
    SURE,
    TOP,
    K,
    P,
    Y,
    spread,
)

random = np.random.default_rng(2)
OTHER_P = (1 / (1 + np.exp(0.5 - Y - random.normal(size=ROWS)))).round(4)
OTHER_CUT, LOGIT = (OTHER_P >= 0.5).astype(int), np.log(P / (1 - P))
OTHER_TOP, GRADE = np.where(SOME, (TOP + 1) % 3, TOP), random.integers(0, 3, ROWS)
AGE, AMOUNT = random.integers(20, 80, ROWS), random.lognormal(3, 1, ROWS).round(2)
COLOUR, WORDS = random.choice(["red", "green", "blue"], ROWS), np.array(["kept", "left"])
TAGS = (random.random((3, ROWS)) < 0.4).astype(int)
TAG_SCORES = (0.3 * TAGS + 0.7 * random.random((2, 3, ROWS))).round(3)
ONE_HOT = np.eye(3, dtype=int)[K].T
RANKS = np.argsort(-SHARES, axis=0)
RANKED = [
    [{"label": PETS[k], "score": SHARES[k, row]} for k in RANKS[:, row]] for row in range(ROWS)
]
LISTED = ["|".join(PETS[row == 1]) for row in TAGS.T]
STATES = np.where(SOME, "Equivocal", np.where(Y, "Sepsis", "No sepsis"))
MOSTLY_BLANK = [[1 if on else 0 if row < 5 else None for row, on in enumerate(t)] for t in TAGS]

# Each table, with its truth and its models.
# fmt: off
OPENS = {
    "a score word in one of a family's names": (
        {"actual": K, "Naive Bayes_pred": TOP, "Decision Tree_pred": OTHER_TOP},
        "actual", ["Naive Bayes_pred", "Decision Tree_pred"]),
    "the column that the prediction is a cut of": (
        {"Label": Y, "amount": AMOUNT, "overlap": NOISE, "Closeness": P, "Predicted": CUT},
        "Label", ["Closeness"]),
    "features with score in their names": (
        {"y": Y, "mean_score": AMOUNT, "top_score_share": NOISE, "pred": CUT, "late_proba": P},
        "y", ["late_proba"]),
    "a feature with a score's name beside a prediction": (
        {"y": Y, "credit_score": AMOUNT, "mood_score": NOISE, "pred": CUT}, "y", ["pred"]),
    "ratios beside a prediction": (
        {"Label": Y, "leaf": NOISE, "stem": OTHER_P, "Predicted_Label": CUT},
        "Label", ["Predicted_Label"]),
    "a logit, a confidence and a spread are no models": (
        {"y": Y, "logit": LOGIT, "prob": P, "confidence": SURE, "prob_std": NOISE, "pred": CUT},
        "y", ["prob"]),
    "scores on two scales": (
        {"y": Y, "old_score": P, "new_score": 9 * OTHER_P}, "y", ["old_score", "new_score"]),
    "one more model among models": (
        {"y": Y, "svm": CUT, "Random Forest": OTHER_CUT, "Voting": FLAG},
        "y", ["svm", "Random Forest", "Voting"]),
    "a blend of the scores": (
        {"y": Y, "svm_prob": P, "rf_prob": OTHER_P, "blend": (3 * P + OTHER_P) / 4},
        "y", ["svm_prob", "rf_prob", "blend"]),
    "a verdict named like a prediction": (
        {"y": Y, "pred": CUT, "correct_prediction": (CUT == Y) * 1}, "y", ["pred"]),
    "a truth named like a verdict": (
        {"colour": COLOUR, "is_match": Y, "pred": CUT}, "is_match", ["pred"]),
    "a prediction under any name that the scores explain": (
        {"y": K, "final_pred": TOP, **spread("prob_{}", range(3), SHARES)}, "y", ["prob"]),
    "a score beside a family": (
        {"y": Y, "prob_0": 1 - P, "prob_1": P, "image_prob": OTHER_P, "confidence": SURE},
        "y", ["prob", "image_prob"]),
    "numbered models": (
        {"y": Y, "m0_score": NOISE, "m1_score": P, "m2_score": OTHER_P},
        "y", ["m0_score", "m1_score", "m2_score"]),
    "a model that has only predictions": (
        {"y": Y, "lr_prob": P, "lr_pred": CUT, "rules_pred": OTHER_CUT},
        "y", ["lr_prob", "rules_pred"]),
    "a lone score, and another model's prediction": (
        {"y": Y, "lr_prob": P, "svm_pred": OTHER_CUT}, "y", ["lr_prob", "svm_pred"]),
    "one score at two thresholds": (
        {"y": Y, "prob": P, "pred_50": CUT, "pred_30": (P > 0.3).astype(int)}, "y", ["prob"]),
    "a confidence in words": (
        {"label": WORDS[Y] == "left", "judge_label": CUT == 1, "confidence": COLOUR},
        "label", ["judge_label"]),
    "runs under unknown names": (
        {"gold": PETS[K], "alpha_7b": PETS[TOP], "beta": PETS[OTHER_TOP], "colour": COLOUR},
        "gold", ["alpha_7b", "beta"]),
    "names run together": (
        {"width": AMOUNT, "predictedclass": CUT, "class": Y}, "class", ["predictedclass"]),
    "the only column with the prediction's classes": (
        {"band": FLAG + 1, "late next month": Y, "age": AGE, "prediction": CUT},
        "late next month", ["prediction"]),
    "the only column with the scores' classes": (
        {"colour": COLOUR, "kind": PETS[K], **spread("prob_{}", PETS, SHARES)}, "kind", ["prob"]),
    "the only flag beside a score": (
        {"colour": COLOUR, "late": Y, "age": AGE, "prob": P}, "late", ["prob"]),
    "a role within a longer name": (
        {"gold_solvable": Y == 1, "model_is_solvable": CUT == 1, "colour": COLOUR},
        "gold_solvable", ["model_is_solvable"]),
    "a truth with a score's name": (
        {"y_test_score": Y, "proba_0": 1 - P, "proba_1": P}, "y_test_score", ["proba"]),
    "label beside the ground truth": (
        {"label": CUT, "probability": P, "groundtruth": Y}, "groundtruth", ["probability"]),
    "the truth in words and in codes": (
        {"Label": WORDS[Y], "encoded": Y, "prediction": CUT, "prob": P, "correct": CUT == Y},
        "encoded", ["prob"]),
    "the prediction in words and in codes": (
        {"true_id": K, "true_name": PETS[K], "pred_id": TOP, "pred_name": PETS[TOP]},
        "true_name", ["pred_name"]),
    "whether each answer was right": ({"correct": Y, "p": P}, "correct", ["p"]),
    "the class inside the name": (
        {"y": K, **spread("class_{}_prob", range(3), SHARES)}, "y", ["class_prob"]),
    "abbreviated classes": (
        {"y": PETS[K], **spread("p_{}", ["fo", "ca", "do"], SHARES[[2, 0, 1]])}, "y", ["p"]),
    "an order that the prediction shows": (
        {"y": PETS[K], "pred": PETS[TOP], **spread("p{}", range(3), SHARES[[2, 0, 1]])},
        "y", ["p"]),
    "raw values for each class": (
        {"Label": K, **spread("RawFormulaVal:Class={}", range(3), np.log(SHARES) + 2)},
        "Label", ["RawFormulaVal"]),
    "a top three in columns": (
        {"Label": K, "Assigned": TOP, **spread("#{} Class", (1, 2, 3), RANKS),
         **spread("#{} Score", (1, 2, 3), -np.sort(-SHARES, axis=0))}, "Label", ["#1 Class"]),
    "a ranked list": ({"label": PETS[K], "predictions": RANKED}, "label", ["predictions"]),
    "two models with their confidences": (
        {"y": K, "a_pred": TOP, "a_conf": SHARES.max(0), "b_pred": OTHER_TOP, "b_conf": NOISE},
        "y", ["a_pred", "b_pred"]),
    "two families for the labels": (
        {**spread("{}_true", PETS, TAGS), **spread("bert_{}", PETS, TAG_SCORES[0]),
         **spread("zz_{}", PETS, TAG_SCORES[1])}, "*_true", ["bert", "zz"]),
    "a flag beside bare labels": (
        {**spread("{}", PETS, TAGS), **spread("pred_{}", PETS, TAGS[::-1]), "urgent": FLAG},
        "*", ["pred"]),
    "one-hot classes, numbered": (
        {**spread("true_{}", range(3), ONE_HOT), **spread("pred_{}", range(3), SHARES)},
        "true_*", ["pred"]),
    "one-hot classes under their own names": (
        {**spread("{}", PETS, ONE_HOT), **spread("{}_pred", PETS, SHARES)}, "*", ["pred"]),
    "runs that share a pattern": (
        {"label": K, "seed0": TOP, "seed1": OTHER_TOP}, "label", ["seed0", "seed1"]),
    "a model's target": ({"clf_target": Y, "age": AGE, "prob": P}, "clf_target", ["prob"]),
    "a truth called type": ({"type": PETS[K], "predicted": PETS[TOP]}, "type", ["predicted"]),
    "a label named y": (
        {**spread("{}_true", "xyz", TAGS), **spread("{}_score", "xyz", TAG_SCORES[0])},
        "*_true", ["score"]),
    "a cut at a half, under names that say nothing": (
        {"label": Y, "kor": AGE, "nem": FLAG, "esely": P, "dontes": CUT}, "label", ["esely"]),
    "names in Chinese": (
        {"会员": FLAG, "实际流失": Y, "频率": NOISE, "预测流失概率": P},
        "实际流失", ["预测流失概率"]),
    "a family with an odd name": (
        {"y": PETS[K], "pred": PETS[TOP], "p_cat": SHARES[0],
         **spread("p_{}_pet", PETS[1:], SHARES[1:])}, "y", ["p_pet"]),
    "a score that never varies": ({"y": Y, "prob": 0.0 * Y, "pred": 0 * Y}, "y", ["prob"]),
    "a name with both classes in it": (
        {"y": Y, "prob_0_low_1_high": P}, "y", ["prob_0_low_1_high"]),
    "a copy of the true labels": (
        {"group": LISTED, "target": LISTED, "predictions": LISTED[::-1]},
        "target", ["predictions"]),
}
# Each table, with the options of an answer that must be on offer.
ASKS = {
    "two flags beside a prediction": (
        {"ward": FLAG, "swab result": Y, "Prediction": CUT}, {"label": "swab result"}),
    "neither the truth nor the score is named": (
        {"smoker": FLAG, "late": Y, "age": AMOUNT, "pd": P}, {"label": "late", "scores": ("pd",)}),
    "nor the positive class": (
        {"colour": WORDS[FLAG], "fate": PETS[Y], "prob": P}, {"label": "fate", "positive": "dog"}),
    "a verdict beside an unnamed truth": (
        {"late": Y, "pred": CUT, "correct": CUT == Y}, {"label": "late"}),
    "a class that follows from the scores": (
        {"Label": Y, "Probability": P, "Class": CUT}, {"label": "Label"}),
    "two tasks": (
        {"true_a": K, "pred_a": TOP, "a_correct": K == TOP, "true_b": GRADE, "pred_b": OTHER_TOP},
        {"label": "true_a"}),
    "label beside its confidence": (
        {"kind": PETS[K], "label": PETS[TOP], "score": SHARES.max(0)}, {"label": "kind"}),
    "a feature with a truth's name": (
        {"Class": FLAG + 1, "late": Y, "pred": CUT, "prob": P}, {"label": "late"}),
    "a scorecard": (
        {"target": Y, "score": (600 - 40 * LOGIT).round(), "pd": P}, {"scores": ("score",)}),
    "a distance": ({"y": Y, "distance": 3 - 3 * P, "pred": CUT}, {"scores": ("distance",)}),
    "a lone distance": ({"same": Y, "d": 3 - 3 * P}, {"scores": ("d",)}),
    "one of two scores falls": (
        {"y": Y, "a_prob": P, "b_prob": 1 - OTHER_P}, {"scores": ("a_prob",)}),
    "a score for another question": (
        {"y_late": Y, "p_late": P, "p_reached": NOISE}, {"scores": ("p_late",)}),
    "a model that no score explains": (
        {"y": Y, "model_verdict": OTHER_CUT, "prob": P}, {"predictions": ("model_verdict",)}),
    "codes for classes with names": (
        {"y": PETS[K], "pred": TOP}, {"class_order": tuple(PETS)}),
    "codes by the alphabet": (
        {"y": np.where(Y, "abnormal", "normal"), "pred": 1 - CUT},
        {"class_order": ("abnormal", "normal")}),
    "a probability by the alphabet": (
        {"y": np.where(Y, "Attack", "Normal"), "prob": 1 - P}, {"positive": "Normal"}),
    "a feature named like the score": (
        {"y": Y, "score": P, "mood_score": NOISE}, {"scores": ("score",)}),
    "an undecided truth": ({"diagnosis": STATES, "score": P}, {"exclude": ("Equivocal",)}),
    "mostly blank labels": (
        {**spread("{}_true", PETS, MOSTLY_BLANK), **spread("{}_prob", PETS, TAG_SCORES[0])},
        {"blank_label": "no"}),
}
# fmt: on
