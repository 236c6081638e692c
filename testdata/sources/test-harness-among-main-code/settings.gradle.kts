include("service", "integration")
