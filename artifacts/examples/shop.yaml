# A namespace for the demo, in which not all is well. The Takos need the CRD in takos.yaml.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: prices
  namespace: shop
---
apiVersion: v1
kind: Service
metadata:
  name: counter
  namespace: shop
spec:
  type: LoadBalancer
  ports: [{port: 443}]
---
apiVersion: example.com/v1
kind: Tako
metadata:
  name: madako
  namespace: shop
status:
  conditions:
    - {type: Ready, status: "True"}
---
apiVersion: example.com/v1
kind: Tako
metadata:
  name: mizudako
  namespace: shop
status:
  conditions:
    - {type: Ready, status: "True"}
    - {type: Synced, status: "False", reason: ReconcileError, message: the tank is too small}
