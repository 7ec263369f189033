# pROC. A curve crosses as the rows behind it, from which R traces it again.

described_curve <- function(curve) {
  if (!inherits(curve, "roc")) stop("pROC returned ", format(curve), " in place of a curve")
  response <- as.character(curve$original.response)
  levels <- as.character(curve$levels)
  kept <- is.na(response) | response %in% levels
  scores <- curve$original.predictor
  if (is.ordered(scores)) { # pROC reports only the complete rows as numbers
    scores <- curve$predictor[match(scores, scores[!is.na(scores) & response %in% levels])]
  }
  c(
    curve[c("direction", "percent", "thresholds", "sensitivities", "specificities")],
    list(
      levels = levels, kept = kept, classes = match(response[kept], levels, 0) - 1,
      scores = as.numeric(scores[kept]), names = c(curve$response.name, curve$predictor.name),
      area = as.numeric(curve$auc), ci = if (!is.null(curve$ci)) as.numeric(curve$ci)
    )
  )
}

traced_curves <- function(formula, arguments) {
  if (!is.null(formula)) arguments <- c(list(checked_formula(formula)), arguments)
  found <- do.call(pROC::roc, arguments)
  unname(lapply(if (identical(class(found), "list")) found else list(found), described_curve))
}

curve_again <- function(curve) {
  response <- setNames(c(NA, curve$levels)[curve$classes + 2], curve$labels)
  pROC::roc(
    response, curve$scores,
    levels = curve$levels, direction = curve$direction, percent = curve$percent
  )
}

of_curves <- function(name, curves, arguments) {
  # roc.test writes its arguments into its result, so the curves go in under short names.
  curves <- setNames(lapply(curves, curve_again), paste0("roc", seq_along(curves)))
  found <- do.call(
    getExportedValue("pROC", name), c(lapply(names(curves), as.name), arguments),
    envir = list2env(curves)
  )
  if (is.data.frame(found)) return(as.data.frame(lapply(found, as.numeric), check.names = FALSE))
  if (!inherits(found, "htest")) return(as.numeric(found))
  parts <- c("statistic", "p.value", "estimate", "conf.int", "parameter")
  c(lapply(found[intersect(parts, names(found))], as.numeric), found["alternative"])
}
