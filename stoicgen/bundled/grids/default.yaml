minutes: 5
members:
  - {name: lstm}
