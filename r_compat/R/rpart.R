# rpart called directly.

rpart_arguments <- function(arguments) {
  if (!is.null(arguments$parms$loss)) arguments$parms$loss <- loss_matrix(arguments$parms$loss)
  arguments
}

loss_matrix <- function(loss) if (is.list(loss)) do.call(rbind, loss) else as.matrix(loss)

rpart_parts <- function(fit) {
  splits <- fit$splits
  used <- seq_len(NROW(splits))
  importance <- fit$variable.importance
  list(
    cptable = cp_table(fit),
    frame = data.frame(
      fit$frame[c("var", "n", "wt", "dev", "complexity")], row.names = rownames(fit$frame)
    ),
    splits = data.frame(
      var = as.character(rownames(splits)), count = as.numeric(splits[used, "count"]),
      improve = as.numeric(splits[used, "improve"]), adj = as.numeric(splits[used, "adj"])
    ),
    variable.importance = if (length(importance)) importance[order(names(importance), method = "radix")],
    where = per_row(setNames(as.numeric(rownames(fit$frame))[fit$where], names(fit$where)))
  )
}

cp_table <- function(fit) `rownames<-`(as.data.frame(fit$cptable), NULL)

# caret stops at a tree with no split, and adds a row of zero for a term that is not a column's name.
rpart_importance <- function(fit, ...) {
  table <- data.frame(Overall = 0 * fit$ordered, row.names = names(fit$ordered))
  if (NROW(fit$splits)) {
    found <- varImp(fit, ...)
    used <- found[found$Overall != 0, , drop = FALSE]
    table[rownames(used), "Overall"] <- used$Overall
  }
  table
}

rpart_report <- function(fit, show) {
  list(parts = list(cptable = cp_table(fit)), printout = paste(capture.output(show), collapse = "\n"))
}

rpart_summary <- function(fit, ...) rpart_report(fit, invisible(summary(fit, ...)))

rpart_printcp <- function(fit, ...) rpart_report(fit, invisible(rpart::printcp(fit, ...)))

rpart_pruned <- function(fit, cp) rpart::prune(fit, cp)

rpart_settings <- function(arguments) do.call(rpart::rpart.control, arguments)
