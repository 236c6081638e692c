services:
  all: {build: .}
