"""Which column is what, in the files that each tool writes."""

import pytest
from pytest import approx

from tests.oracle import DATA

# Each file below holds four cases: positive 0.91, negative 0.62, positive 0.55, negative 0.08.
EXPECTED = {"tp": 2, "fp": 1, "fn": 0, "tn": 1, "roc_auc": 0.75}
# fmt: off
SAME_FOUR_CASES = {
    "pandas": ",y_true,y_pred,y_prob\n0,1,1,.91\n1,0,1,.62\n2,1,1,.55\n3,0,0,.08\n",
    "R": '"obs","prob"\n"1","yes",0.91\n"2","no",0.62\n"3","yes",0.55\n"4","no",0.08\n',
    "numpy": "1.000e+00 9.1e-01\n0.000e+00 6.2e-01\n1.000e+00 5.5e-01\n0.000e+00 8.0e-02\n",
    "numpy header": "# label score\n1 0.91\n0 0.62\n1 0.55\n0 0.08\n",
    "signs": "y,decision\n+1,2.1\n-1,0.6\n+1,0.5\n-1,-3\n",
    "numpy lists": "label,probs\n1,[0.09 0.91]\n0,[0.38 0.62]\n1,[0.45 0.55]\n0,[0.92 0.08]\n",
    "caret": "obs,pred,no,yes\nyes,yes,.09,.91\nno,yes,.38,.62\nyes,yes,.45,.55\nno,no,.92,.08\n",
    "mlr3": "row_ids,truth,response,prob.pos,prob.neg\n1,pos,pos,.91,.09\n2,neg,pos,.62,.38\n"
            "3,pos,pos,.55,.45\n4,neg,neg,.08,.92\n",
    "RapidMiner": "label;confidence(true);confidence(false);prediction(label)\ntrue;.91;.09;true\n"
                  "false;.62;.38;true\ntrue;.55;.45;true\nfalse;.08;.92;false\n",
    "KNIME": "sick,P (sick=0),P (sick=1),Prediction (sick)\n1,.09,.91,1\n0,.38,.62,1\n"
             "1,.45,.55,1\n0,.92,.08,0\n",
    "PyCaret": "age,target,prediction_label,prediction_score\n51,1,1,.91\n47,0,1,.62\n"
               "33,1,1,.55\n29,0,0,.92\n",
    "confidence out of 100": "actual,pred,conf\n1,1,91\n0,1,62\n1,1,55\n0,0,92\n",
    "Keras": "label,prob\n1,[0.91]\n0,[0.62]\n1,[0.55]\n0,[0.08]\n",
    "numpy scalars": "label;probs\n" + "".join(
        f"{y};[np.float32({1 - p:.2f}), np.float32({p})]\n"
        for y, p in ((1, .91), (0, .62), (1, .55), (0, .08))),
    "tuples": 'label,probs\n1,"(.09, .91)"\n0,"(.38, .62)"\n1,"(.45, .55)"\n0,"(.92, .08)"\n',
    "one-hot features": "target,sex_0,sex_1,churn_prob\n1,1,0,.91\n0,0,1,.62\n1,1,0,.55\n"
                        "0,1,0,.08\n",
    "fraud": "country,is_fraud,score\nUS,1,.91\nDE,0,.62\nDE,1,.55\nUS,0,.08\n",
    "JSON lists": '{"y_true": [1, 0, 1, 0],\n "y_score": [0.91, 0.62, 0.55, 0.08]}',
    "pandas JSON": '{"label":{"0":1,"1":0,"2":1,"3":0},'
                   '"score":{"3":0.08,"0":0.91,"1":0.62,"2":0.55}}',
    "MLJAR": "target,prediction\n1,.91\n0,.62\n1,.55\n0,.08\n",
    "Spanish": "Clase real;Puntaje\nsí;0,91\nno;0,62\nSÍ;0,55\nNo;0,08\n",
    "appended": "label,score\n1,.91\n0,.62\nlabel,score\n1,.55\n0,.08\n",
    "sep line": "sep=|\nLABEL|Score\n1|.91\n0|.62\n1|.55\n0|.08\n",
    "JSON Lines": '{"label":true,"score":0.91}\n{"label":false,"score":0.62}\n'
                  '{"label":true,"score":0.55}\n\n{"label":false,"score":0.08}\n',
}
QUESTIONS = [
    ("label,score\ncat,.9\ndog,.2\n", "cat, dog", ["--positive", "cat"]),
    ("label,target,score\n1,0,.9\n0,1,.2\n", "label, target", ["--label", "target"]),
    ("y,a,b\n1,.9,.3\n0,.2,.1\n", "a, b", ["--score", "b"]),
    ("Adjusted,P (Adjusted=0),P (Adjusted=1)\n1,.1,.9\n0,.8,.2\n0,.7,.3\n1,.4,.6\n", "prediction",
     ["--label", "Adjusted"]),
    ("label,score\n1,.9\n0,.2\n1,.6,x\n0,.1\n", "line 4", ["--skip-bad-rows"]),
    ("id,label,score\n1,1,.9\n2,0\n3,0,.1\n4,1,.3\n", "line 3", ["--skip-bad-rows"]),
    ("label,score\n1,.9\n0,about .2\n0,.1\n", "about .2", ["--skip-bad-rows"]),
    ("actual,predicted\nNA,NA\nEU,EU\nAS,NA\n", "NA", ["--keep-na"]),
    ("actual,predicted\nCat,cat\ncat,dog\ndog,owl\nowl,owl\n", "Cat", ["--letter-case", "merge"]),
    ('label,score\n1,"1,234"\n0,"2,500"\n', "1,234", ["--decimal", "comma"]),
    ("label,score,count\n1,.9,5\n0,.2,70\n", "count", ["--count", "count"]),
    ('label,probs\nowl,"[.1,.2,.7]"\ncat,"[.8,.1,.1]"\ndog,"[.2,.5,.3]"\n', "order",
     ["--class-order", "cat,dog,owl"]),
    ("label,score,size\n0,.2,70\n0,.9,3\n1,.2,4\n1,.9,50\n", "size", ["--count", "size"]),
    ("label,pred_1,prob_1,prob_2,prob_3\n0,2,.5,.3,.2\n1,1,.8,.1,.1\n2,2,.6,.3,.1\n", "top-k",
     ["--prediction", "pred_1"]),
    ('label,top1,ids,probs\n0,0,"[0,1]","[.6,.4]"\n1,1,"[1,0]","[.9,.1]"\n', "top-k",
     ["--prediction", "top1"]),
    ("y,profit_margin,pd\n1,.1,.9\n0,.3,.2\n", "profit_margin, pd", ["--score", "pd"]),
    ("y,svm,mine\n1,.1,.9\n0,.3,.2\n", "svm, mine", ["--score", "svm", "--score", "mine"]),
    ("response,treated,prob\n1,0,.9\n0,1,.2\n", "response, treated", ["--label", "response"]),
    ("label,indexedLabel,p0,p1\n1,0,.9,.1\n0,1,.2,.8\n", "indexedLabel",
     ["--label", "indexedLabel"]),
    ("label,prob_churn,prob_stay\n1,.9,.1\n0,.2,.8\n", "churn, stay", ["--class-order", "1,0"]),
    ("label,p0,p1\n1,.1,.9\n0,.8,.2\n-1,.5,.5\n", "-1", ["--skip-bad-rows"]),
]
LOOKALIKES = {
    "two logits rank by their difference": (
        'label,logits\n1,"[-9, -1]"\n0,"[7, 2]"\n1,"[0, 1]"\n0,"[4, 3]"\n', {"roc_auc": 1}),
    "yes before no": (
        "label,prob_yes,prob_no\n1,.9,.1\n0,.2,.8\n1,.7,.3\n", {"roc_auc": 1}),
    "a feature named score": (
        "label,credit_score,prob\n1,300,.9\n0,700,.2\n1,420,.7\n", {"name": "prob"}),
    "signs tell classes apart": (
        "actual,predicted\nA+,A+\nA-,A+\nA,A\n", {"classes": ["A", "A+", "A-"]}),
    "two ways to write an accent": (
        "actual,predicted\n\u00f1u,n\u0303u\nn\u0303u,cat\ndog,dog\ncat,cat\n", {"accuracy": 0.75}),
    "a closing full stop": (
        "label,score\nyes,.9\nno.,.2\nyes.,.7\nno,.1\n", {"tp": 2, "tn": 2}),
    "stray quotes join no rows": (
        'text,label,score\n"a,1,.9\nb,0,.2\nc",1,.7\nd,0,.1\n', {"rows": 4}),
    "a text may start like a comment": (
        "text,label,score\na,1,.9\n# b,0,.2\nc,1,.7\nd,0,.1\n", {"rows": 4}),
    "rows of totals": (
        "id,label,score\na,1,.9\nb,0,.2\nc,1,.7\nTotal,2,1.8\nMean,.67,.6\n",
        {"rows": 3, "skipped_rows": 2}),
    "totals with no title": (
        "label,score\n" + "1,.9\n0,.1\n" * 6 + "6,.5\n", {"rows": 12, "skipped_rows": 1}),
    "a size that is a feature": (
        "label,score,size\n1,.9,30\n0,.2,12\n1,.7,12\n", {"n": 3}),
    "the largest logit is no class": (
        "label,logit_0,logit_1,logit_2,logit_max\n0,2.5,0,1,2.5\n1,0,3.5,1,3.5\n2,1,0,1.5,1.5\n",
        {"classes": ["0", "1", "2"]}),
    "thousands beside a decimal comma": (
        "label;score\n1;1.200,5\n0;950,25\n1;2.000\n0;3,5\n", {"roc_auc": 1}),
}
# fmt: on


@pytest.mark.parametrize(
    "source", [*SAME_FOUR_CASES, "excel-spanish", "percent", "tensor-cells", "list-cells"]
)
def test_each_tools_layout_gives_the_same_numbers(source, report, saved_as):
    text = SAME_FOUR_CASES.get(source)
    found = report(saved_as(text) if text else DATA / f"{source}.csv")
    [model] = found["models"]
    assert {key: model[key] for key in EXPECTED} == EXPECTED
    assert (found["rows"], found["skipped_rows"]) == (4, 0)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("weka.csv", {"roc_auc": 0.75, "tp": 1, "fp": 1}),
        ("confidence.csv", {"roc_auc": 8 / 9}),
        ("event-level.csv --positive 0", {"name": ".pred_0", "average_precision": 11 / 12}),
        ("h2o.csv", {"name": "p1", "roc_auc": 1}),
        ("hard-as-score.csv", {"name": "y_prob", "roc_auc": 1}),
        ("int-float.csv", {"accuracy": 0.75, "roc_auc": None}),
        ("column-order.csv", {"accuracy": 1}),
        ("extreme.csv --score tiny", {"roc_auc": 1}),
        ("infinite.csv", {"roc_auc": 0.75}),
        ("one-class.csv", {"roc_auc": None, "recall": None, "fp": 1, "tn": 2}),
        ("lower-is-sick.csv --score ferritin", {"roc_auc": 1 / 9}),
        ("lower-is-sick.csv --lower-is-positive --threshold 30", {"tp": 2, "fp": 1}),
        ("counts.csv --weight count", {"tp": 4_000_000_000, "roc_auc": 0.85}),
        ("submission.csv --labels solution.csv --id id", {"roc_auc": 1}),
    ],
)
def test_traps(words, expected, report, monkeypatch):
    monkeypatch.chdir(DATA)
    [model] = report(*words.split())["models"]
    assert {key: model[key] for key in expected} == approx(expected)


@pytest.mark.parametrize(("text", "named", "answer"), QUESTIONS)
def test_a_doubt_names_its_cause_and_an_option_that_settles_it(
    text, named, answer, refusal, report, saved_as
):
    path = saved_as(text)
    message = refusal(path)
    assert named in message and answer[0] in message
    assert report(path, *answer)["rows"] > 1


def test_labels_may_be_places_among_columns_sorted_by_name(report, refusal, saved_as):
    rows = "0,.7,.2,.1\n1,.1,.8,.1\n2,.5,.1,.4\n"
    found = report(saved_as("target,prediction_cat,prediction_dog,prediction_owl\n" + rows))
    assert found["models"][0]["matrix"] == [[1, 0, 0], [0, 1, 0], [1, 0, 0]]
    unsorted = saved_as("target,prediction_owl,prediction_cat,prediction_dog\n" + rows)
    assert "--class-order" in refusal(unsorted)


@pytest.mark.parametrize("source", LOOKALIKES)
def test_a_file_that_invites_a_believable_wrong_number(source, report, saved_as):
    text, expected = LOOKALIKES[source]
    found = report(saved_as(text))
    figures = found | found["models"][0]
    assert {key: figures[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("header", "models"),
    [
        ("lr,rf,gradient_boosting", {"lr", "rf", "gradient_boosting"}),
        ("rf_p0,rf_p1,svm_score", {"rf_p1", "svm_score"}),
        ("x0,x1,score", {"x1", "score"}),
    ],
)
def test_no_model_is_passed_over(header, models, report, saved_as):
    found = report(saved_as(f"label,{header}\n1,.1,.9,.8\n0,.7,.3,.4\n1,.4,.6,.2\n"))
    assert {model["name"] for model in found["models"]} == models


def test_predictions_numbered_from_0_beside_labels_from_1_are_refused(refusal, saved_as):
    assert "numbered unlike" in refusal(saved_as("y,pred\n" + "1,0\n2,1\n" * 10))


def test_a_score_among_many_classes_may_be_a_confidence(refusal, saved_as):
    path = saved_as("label,pred,score\ncat,cat,.9\ndog,owl,.5\nowl,owl,.6\n")
    assert "--score-of" in refusal(path, "--score", "score", "--positive", "dog")


def test_a_header_repeated_in_another_order_is_refused(refusal, saved_as):
    assert "line 4" in refusal(saved_as("label,score\n1,.9\n0,.2\nscore,label\n.4,1\n.3,0\n"))


def test_a_saved_prediction_that_disagrees_says_where_it_agrees(report):
    assert "they agree at p1 ≥ 0.36" in " ".join(report(DATA / "h2o.csv")["notes"])


def test_rows_with_no_score_or_label_are_counted_without_a_question(report, saved_as):
    found = report(saved_as("label,score\n1,.9\n0,NA\n,.4\n\n1,nan\n0,\n0,.2\n"))
    assert (found["rows"], found["skipped_rows"]) == (2, 4)


@pytest.mark.parametrize("weight", ["-1", "", "inf"])
def test_a_negative_or_missing_weight_is_a_bad_row(weight, refusal, report, saved_as):
    path = saved_as(f"label,score,w\n1,.9,2\n0,.7,{weight}\n0,.2,3\n")
    assert "line 3" in refusal(path, "--weight", "w")
    assert report(path, "--weight", "w", "--skip-bad-rows")["models"][0]["tn"] == 3


def test_duplicate_and_unmatched_ids_are_named(refusal, report, saved_as):
    scores = saved_as("id,score\na1,.9\nb2,.2\nc3,.3\nc3,.4\nd4,.5\n")
    labels = saved_as("id,label\nb2,0\na1,1\nc3,1\ne5,0\n", "labels.csv")
    message = refusal(scores, "--labels", labels)
    assert all(name in message for name in ("c3", "d4", "e5"))
    found = report(scores, "--labels", labels, "--skip-bad-rows")
    assert (found["rows"], found["skipped_rows"], found["models"][0]["roc_auc"]) == (2, 4, 1)
