module "jobs" {
  source  = "./jobs"
  seconds = [30
}
