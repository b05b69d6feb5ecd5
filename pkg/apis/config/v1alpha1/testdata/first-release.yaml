# A definition with every field of the first stored format. Clusters hold objects
# like this one, so never edit it: add a file beside it for a later format.
apiVersion: config.kube-categories.dev/v1alpha1
kind: CategoryDefinition
metadata:
  name: data.acme
spec:
  description: Everything that holds data
  categories: [managed]
  include: [persistentvolumeclaims, "*.postgresql.cnpg.io", "volume[r-t]napshot?.*"]
  exclude: ["*.iam.aws.upbound.io"]
