# weft export --plan THIS_FILE --cluster SNAPSHOT
format: weft-plan
version: 1
target: mpijob
profile: oci-roce
answers:
  image: "i:1"
