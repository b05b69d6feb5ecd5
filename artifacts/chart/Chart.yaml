apiVersion: v2
name: kube-categories
description: Serves the categories in API discovery as read-only Kubernetes objects.
type: application
version: 0.1.0
appVersion: v0.1.0
kubeVersion: ">=1.25.0-0"
home: https://github.com/kube-categories/kube-categories
