apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |-
      apiVersion: batch/v1
      kind: Job
      metadata: {name: sample-data}
      $patch: delete
