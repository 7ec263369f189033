# What doctor() asks of R. It runs in a process of its own, beside settings.R, so needs no rpy2.

print_inventory <- function(packages) {
  facts <- c(
    R = format(getRversion()), ICU = extSoftVersion()[["ICU"]], collation = own_collation(),
    vapply(packages, version_of, "")
  )
  cat(paste0("\nfound\t", names(facts), "\t", facts), "\n", sep = "")
}
