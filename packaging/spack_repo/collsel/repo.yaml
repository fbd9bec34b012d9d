repo:
  namespace: collsel
  api: v2.0
