# Writes the example tables. From the repository root: Rscript examples/data/export.R

export <- function(table, name) {
  path <- file.path("examples", "data", paste0(name, ".csv"))
  write.csv(table, path, row.names = FALSE)
  # write.csv keeps 15 digits, so check that every double comes back to the last bit.
  doubles <- vapply(table, is.double, NA)
  stopifnot(identical(lapply(read.csv(path)[doubles], as.double), as.list(table[doubles])))
}

data(BostonHousing, PimaIndiansDiabetes, package = "mlbench")
export(BostonHousing, "BostonHousing")
export(PimaIndiansDiabetes, "PimaIndiansDiabetes")
export(subset(titanic::titanic_train, select = -c(Name, Ticket, Cabin)), "titanic")
