apiVersion: v2
name: shop
version: 1.0.0
dependencies:
  - {name: service, alias: orders, version: 1.0.0, repository: "file://../service"}
  - {name: service, alias: stock, version: 1.0.0, repository: "file://../service", condition: stock.enabled}
  - {name: service, alias: reports, version: 1.0.0, repository: "file://../service", condition: reports.enabled}
