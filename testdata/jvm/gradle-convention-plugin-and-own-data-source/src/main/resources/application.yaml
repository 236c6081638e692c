ledger:
  datasource:
    url: jdbc:postgresql://db/ledger
