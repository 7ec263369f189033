score <- function(fit, rows) {
  guess <- predict(fit, rows)   # a comment that Rscript does not print
  c(RMSE = caret::RMSE(guess, rows$mpg),
    MAE = caret::MAE(guess, rows$mpg), R2 = caret::R2(guess, rows$mpg))
}
