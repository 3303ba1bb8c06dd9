# Prints the values in tests/engine/test_against_r.py. Run it here: Rscript clinics.R
# clinics.csv is simulated: 300 rows from about 60 clinics, with a weight and two tied scores.
suppressMessages({library(pROC); library(survey)})
d <- read.csv("clinics.csv")
say <- function(name, ...) cat(name, sprintf("%.10g", c(...)), "\n")
cat(R.version.string, "pROC", format(packageVersion("pROC")), "survey", format(packageVersion("survey")), "\n")

a <- roc(d$y, d$a, direction = "<", quiet = TRUE)
b <- roc(d$y, d$b, direction = "<", quiet = TRUE)
say("delong", auc(a), var(a), ci.auc(a)[c(1, 3)])
paired <- roc.test(a, b, method = "delong")
say("paired", paired$conf.int, paired$p.value)
for (fpr in c(0.05, 0.2, 0.5)) {
  part <- function(correct) auc(a, partial.auc = c(1, 1 - fpr), partial.auc.correct = correct)
  say("partial", fpr, part(FALSE), part(TRUE))
}

d <- transform(d, n = 1 - y, flagged = +(a >= 0.65), one = 1)
d <- transform(d, tp = y * flagged, fp = n * flagged, fn = y * (1 - flagged), tn = n * (1 - flagged))
area <- function(w, score) {
  wins <- (sign(outer(score[d$y == 1], score[d$y == 0], "-")) + 1) / 2
  c(w[d$y == 1] %*% wins %*% w[d$y == 0]) / sum(w * d$y) / sum(w * d$n)
}
placed <- function(w, score) sapply(seq_along(score), function(i) {
  other <- d$y != d$y[i]
  weighted.mean((sign((score[i] - score[other]) * (2 * d$y[i] - 1)) + 1) / 2, w[other])
})
designs <- list(clusters = c(~clinic, ~one), weights = c(~1, ~w), both = c(~clinic, ~w))
for (name in names(designs)) {
  cat(name, "\n")
  design <- svydesign(designs[[name]][[1]], weights = designs[[name]][[2]], data = d)
  for (rate in list(c(~tp, ~y), c(~tn, ~n), c(~tp, ~flagged))) {
    found <- svyratio(rate[[1]], rate[[2]], design)
    say(" rate", coef(found), vcov(found))
  }
  # Obuchowski's variance is that of the sum of the two classes' mean placements.
  w <- weights(design)
  of_placements <- function(x) {
    totals <- svytotal(~xy + xn + y + n, update(design, xy = x * y, xn = x * n))
    vcov(svycontrast(totals, quote(xy / y + xn / n)))
  }
  say(" auc", area(w, d$a), of_placements(placed(w, d$a)))
  say(" gap", of_placements(placed(w, d$a) - placed(w, d$b)))
  jackknife <- as.svrepdesign(design, type = "JK1")
  say(" jackknife", vcov(withReplicates(jackknife, function(w, data) area(w, d$a))))
  cells <- svytotal(~tp + fp + fn + tn, design)
  for (ratio in expression(log(tp / (tp + fn) * (fp + tn) / fp),
                           log(fn / (tp + fn) * (fp + tn) / tn), log(tp * tn / fp / fn))) {
    found <- svycontrast(cells, ratio)
    say(" ratio", exp(c(coef(found), confint(found))))
  }
}
