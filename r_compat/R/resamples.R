# caret's resamples, for models fitted in either language. caret finds its columns by matching
# parts of their names, so models and metrics go in under numbers of one width.

stand_ins <- function(count) sprintf("x%09d", seq_len(count))

collected <- function(tables, labels) {
  metrics <- sort(Reduce(intersect, lapply(tables, names)))
  if (!length(metrics)) refuse("The models have no metric in common. Use one summaryFunction.")
  models <- lapply(tables, function(table) {
    scores <- setNames(table[metrics], stand_ins(length(metrics)))
    structure(class = "train", list(
      method = "", bestTune = data.frame(parameter = "none"), perfNames = names(scores),
      resample = cbind(scores, Resample = labels),
      control = list(method = "cv", returnResamp = "final", index = as.list(seq_len(nrow(table)))),
      times = list(everything = numeric(3), final = numeric(3), prediction = numeric(3))
    ))
  })
  found <- resamples(setNames(models, stand_ins(length(models))))
  columns <- outer(found$metrics, found$models, function(metric, model) paste0(model, "~", metric))
  values <- unname(as.matrix(found$values[c(columns)]))
  list(object = kept(found), metrics = metrics, values = values, resamples = found$values$Resample)
}

score_summaries <- function(found, metrics) {
  found <- found$value
  statistics <- summary(found, metric = found$metrics[metrics])$statistics
  unname(lapply(statistics, as_cells))
}

paired_tests <- function(found, models, metrics, confLevel, adjustment) {
  found <- found$value
  chosen <- found$metrics[metrics]
  differences <- diff(
    found, found$models[models], chosen, confLevel = confLevel, adjustment = adjustment
  )
  tables <- lapply(differences$statistics, function(tests) {
    table <- data.frame(row.names = NULL, t(vapply(tests, function(test) c(
      estimate = test$estimate[[1]], lower = test$conf.int[1], upper = test$conf.int[2],
      t = test$statistic[[1]], df = test$parameter[[1]], p_value = test$p.value
    ), numeric(6))))
    cbind(table, p_adjusted = p.adjust(table$p_value, adjustment, nrow(table)))
  })
  difs <- unname(lapply(differences$difs, unname))
  list(tests = unname(tables), difs = difs, confLevel = differences$confLevel)
}

score_correlations <- function(found, metric, use, method) {
  found <- found$value
  unname(modelCor(found, found$metrics[metric], use = use, method = method))
}
