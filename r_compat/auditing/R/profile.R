# Rscript runs this in place of the user's .Rprofile, and then runs the script as it always does.
# It leaves no name in the workspace or on the search path.
globalCallingHandlers(error = local({
  settings <- readRDS(Sys.getenv("PYCARETFOLDS_AUDIT"))
  Sys.unsetenv(c("PYCARETFOLDS_AUDIT", "R_PROFILE_USER"))
  if (length(settings$profile)) Sys.setenv(R_PROFILE_USER = settings$profile)
  if (getRversion() < "4.2") stop("The audit needs R 4.2 or later.", call. = FALSE)
  watcher <- new.env(parent = new.env(parent = baseenv()))
  for (file in settings$code) sys.source(file, watcher, keep.source = FALSE)
  watcher$settings <- settings
  watcher$start_watching()
  watcher$note_error
}))
