#!/usr/bin/env python3
"""Gets, lists and watches categories with the official Python client."""

from kubernetes import client, config, watch

GROUP, VERSION, PLURAL = "kube-categories.dev", "v1alpha1", "categorymemberships"

config.load_kube_config()
api = client.CustomObjectsApi()

category = api.get_cluster_custom_object(GROUP, VERSION, PLURAL, "all")
print("all has", category["status"]["memberCount"], "members")

listed = api.list_cluster_custom_object(GROUP, VERSION, PLURAL)
print("categories:", *(item["metadata"]["name"] for item in listed["items"]), flush=True)

# This raises ApiException 410 if it cannot resume. A controller would then list again.
for event in watch.Watch().stream(
    api.list_cluster_custom_object,
    GROUP,
    VERSION,
    PLURAL,
    resource_version=listed["metadata"]["resourceVersion"],
):
    print(event["type"], event["object"]["metadata"]["name"], flush=True)
