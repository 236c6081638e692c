resources: [../../base]
components: [../../components/no-samples]
namespace: shop
namePrefix: prod-
labels:
  - pairs: {stage: prod}
    includeSelectors: true
configMapGenerator:
  - name: settings
    behavior: merge
    envs: [settings.env]
patches:
  - path: probe.yaml
  - target: {kind: Deployment, name: a.*}
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: TRACING, value: "on"}
replicas:
  - {name: stock, count: 3}
images:
  - {name: backend, newName: registry.example/shop-7f3a, newTag: "2"}
replacements:
  - source: {kind: Service, name: stock}
    targets:
      - select: {kind: Deployment, name: api}
        fieldPaths: ["spec.template.spec.containers.[name=api].env.[name=STOCK_HOST].value"]
        options: {delimiter: ":", index: 0}
