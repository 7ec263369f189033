# The random stream, the order of text, and the versions in use.

# As doubles, because R stores one of the 2^32 words as NA.
own_stream <- function() {
  if (!exists(".Random.seed", globalenv(), inherits = FALSE)) set.seed(NULL)
  as.numeric(get(".Random.seed", globalenv()))
}

# `seed` is a number for set.seed, or a whole state.
move_stream <- function(seed, kind = "Rejection") {
  suppressWarnings(
    if (length(seed) == 1) {
      set.seed(seed, "Mersenne-Twister", "Inversion", kind)
    } else {
      assign(".Random.seed", as.integer(seed), globalenv())
      sample.int(1, 0) # loads it, which randomForest's predict does not do before it draws
    }
  )
  NULL
}

# The ICU locale, "ASCII" for code points, or "none" where the C library orders text.
own_collator <- function() {
  if (!capabilities("ICU")) return("none")
  force("a" < "B") # R opens its collator on first use
  collator <- icuGetCollate("valid")
  if (collator %in% c("unknown", "ICU not in use")) "none" else collator
}

# The order of text, named as set_collation names it where it can.
own_collation <- function() {
  collator <- own_collator()
  system <- Sys.getlocale("LC_COLLATE")
  if (collator == "ASCII" || (collator == "none" && system %in% c("C", "POSIX"))) return("C")
  if (collator == "none") return(paste("the system's", system))
  if (grepl("^(root|en)(_US)?$", collator)) "ICU" else collator
}

can_collate <- function(collation) {
  !is.null(collation) && (collation == "C" || capabilities("ICU"))
}

collated <- function(what, arguments, collation) {
  if (can_collate(collation) && capabilities("ICU")) {
    previous <- own_collator()
    on.exit(icuSetCollate(locale = previous))
    locale <- switch(collation, ICU = "root", C = "ASCII", sub("[.].*", "", collation))
    icuSetCollate(locale = locale)
  } else if (can_collate(collation)) {
    previous <- Sys.getlocale("LC_COLLATE")
    on.exit(Sys.setlocale("LC_COLLATE", previous))
    Sys.setlocale("LC_COLLATE", "C")
  }
  applied(what, arguments)
}

settings_in_force <- function(collation) {
  list(
    sample_kind = RNGkind()[3],
    collation = if (can_collate(collation)) collation else paste("R's own:", own_collation())
  )
}

version_of <- function(package) {
  if (nzchar(system.file(package = package))) packageDescription(package)$Version else ""
}

software <- function(packages) {
  packages <- unique(c("caret", packages))
  versions <- c(format(getRversion()), vapply(packages, version_of, ""))
  paste(c("R", packages), versions, collapse = ", ")
}

platform_of_r <- function() {
  paste0(R.version$platform, if (capabilities("ICU")) paste(", ICU", extSoftVersion()[["ICU"]]))
}
