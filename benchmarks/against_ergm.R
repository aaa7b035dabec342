# ergm's time on the network that docs/performance.md compares: Rscript benchmarks/against_ergm.R
suppressMessages(library(ergm))
data(faux.mesa.high)
set.seed(1)
print(system.time({
  fit <- ergm(faux.mesa.high ~ edges + nodematch("Grade") + nodematch("Race") + nodematch("Sex") +
    gwesp(0.25, fixed = TRUE) + gwdegree(0.5, fixed = TRUE))
  check <- gof(fit)
}))
print(summary(fit)$coefficients)
print(packageVersion("ergm"))
