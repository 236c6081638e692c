//! Namespaces, names, labels, replica counts and images.

use std::sync::Arc;

use super::build::Stopped;
use super::edit;
use super::resource::Resource;
use crate::syntax::yaml::{Node, Value};

/// A key added to a container: the images that it named before, which are those that a build file knows.
pub const FORMER_IMAGES: &str = "x-former-images";

const NEVER_RENAMED: &[&str] = &["Namespace", "CustomResourceDefinition", "APIService"];
const SCALED: &[&str] = &["Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "Rollout"];

/// One of Kustomize's own transformers, as the kustomization that does the same.
pub fn as_kustomization(config: &Node) -> Option<Node> {
    let list = |node: &Node| Node::new(Value::List(Arc::new(vec![node.clone()])), node.span);
    let field = |key: &str| config.get(key).cloned();
    let entries = match config.str_at("kind").filter(|_| config.str_at("apiVersion") == Some("builtin"))? {
        "PatchTransformer" | "PatchJson6902Transformer" if config.get("jsonOp").is_none() => {
            vec![("patches", list(config))]
        }
        "PatchStrategicMergeTransformer" => {
            vec![("patches", field("paths").or_else(|| config.get("patches").map(list))?)]
        }
        "ImageTagTransformer" => vec![("images", list(config.get("imageTag")?))],
        "ReplicaCountTransformer" => vec![("replicas", list(config.get("replica")?))],
        "ReplacementTransformer" => vec![("replacements", field("replacements")?)],
        "NamespaceTransformer" => vec![("namespace", config.at("metadata.namespace")?.clone())],
        "LabelTransformer" => vec![(
            "labels",
            list(&edit::map([("pairs", field("labels")?), ("fields", field("fieldSpecs")?)], config.span)),
        )],
        _ => return None,
    };
    Some(edit::map(entries, config.span))
}

pub fn move_and_rename(kustomization: &Node, resources: &mut [Resource]) {
    let affix = |key: &str| kustomization.str_at(key).unwrap_or("");
    let (prefix, suffix) = (affix("namePrefix"), affix("nameSuffix"));
    for resource in resources {
        if let Some(namespace) = kustomization.get("namespace").filter(|node| node.str() != Some("")) {
            resource.remember_name();
            let key = if resource.kind() == "Namespace" { "name" } else { "namespace" };
            edit::visit_field(&mut resource.node, "metadata", true, &mut |metadata| {
                edit::set(metadata, key, namespace.clone())
            });
        }
        if (prefix, suffix) != ("", "") && !NEVER_RENAMED.contains(&resource.kind()) {
            resource.rename(&format!("{prefix}{}{suffix}", resource.name()));
            resource.affixes.push(format!("{prefix}/{suffix}"));
        }
    }
}

pub fn label(kustomization: &Node, resources: &mut [Resource]) -> Result<(), Stopped> {
    for resource in resources {
        for entry in kustomization.items_at("labels") {
            let includes = |key: &str| entry.str_at(key) == Some("true");
            add_pairs(
                resource,
                entry.get("pairs"),
                "labels",
                includes("includeTemplates"),
                includes("includeSelectors"),
            );
            for field in entry.items_at("fields") {
                if resource.matches(field) {
                    set_pairs(
                        resource,
                        entry.get("pairs"),
                        field.str_at("path").unwrap_or(""),
                        field.str_at("create") == Some("true"),
                    );
                    edit::check_size(&resource.node).map_err(|message| (field.span, message))?;
                }
            }
        }
        add_pairs(resource, kustomization.get("commonLabels"), "labels", true, true);
        add_pairs(resource, kustomization.get("commonAnnotations"), "annotations", true, false);
    }
    Ok(())
}

fn add_pairs(resource: &mut Resource, pairs: Option<&Node>, key: &str, templates: bool, selectors: bool) {
    // Where the kind has its pod template and its selector, and whether a missing selector is made.
    let (template, selector) = match resource.kind() {
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" => {
            (Some("spec/template"), Some(("spec/selector/matchLabels", true)))
        }
        "ReplicationController" => (Some("spec/template"), Some(("spec/selector", true))),
        "Job" => (Some("spec/template"), None),
        "CronJob" => (Some("spec/jobTemplate/spec/template"), None),
        "Service" => (None, Some(("spec/selector", true))),
        "PodDisruptionBudget" => (None, Some(("spec/selector/matchLabels", false))),
        _ => (None, None),
    };
    set_pairs(resource, pairs, &format!("metadata/{key}"), true);
    if let Some(template) = template.filter(|_| templates || selectors) {
        set_pairs(resource, pairs, &format!("{template}/metadata/{key}"), true);
    }
    if let Some((path, create)) = selector.filter(|_| selectors) {
        set_pairs(resource, pairs, path, create);
    }
}

fn set_pairs(resource: &mut Resource, pairs: Option<&Node>, path: &str, create: bool) {
    for (key, value) in pairs.map_or(&[][..], Node::entries) {
        edit::visit_field(&mut resource.node, path, create, &mut |map| {
            edit::set(map, key.str().unwrap_or(""), value.clone())
        });
    }
}

pub fn scale(kustomization: &Node, resources: &mut [Resource]) {
    for entry in kustomization.items_at("replicas") {
        let (Some(name), Some(count)) = (entry.str_at("name"), entry.get("count")) else { continue };
        for resource in
            resources.iter_mut().filter(|resource| SCALED.contains(&resource.kind()) && resource.was_named(name))
        {
            edit::visit_field(&mut resource.node, "spec/replicas", true, &mut |replicas| *replicas = count.clone());
        }
    }
}

pub fn change_images(kustomization: &Node, resources: &mut [Resource]) {
    let entries = kustomization.items_at("images");
    for resource in
        resources.iter_mut().filter(|resource| !entries.is_empty() && resource.kind() != "CustomResourceDefinition")
    {
        edit::visit_all(&mut resource.node, &mut |node| {
            for key in ["containers", "initContainers"] {
                for container in edit::child_mut(node, key).and_then(edit::items_mut).into_iter().flatten() {
                    entries.iter().for_each(|entry| change_image(container, entry));
                }
            }
        });
    }
}

fn change_image(container: &mut Node, entry: &Node) {
    let Some(old) = container.get("image").cloned() else { return };
    let written = old.str().unwrap_or("");
    let last_part = written.rfind('/').unwrap_or(0);
    let (name, version) =
        written.split_at(written[last_part..].find([':', '@']).map_or(written.len(), |at| last_part + at));
    if entry.str_at("name").is_none_or(|wanted| wanted != name && wanted != written) {
        return;
    }
    let part = |mark: char, key: &str| entry.str_at(key).map_or(String::new(), |value| format!("{mark}{value}"));
    let new_version = part(':', "newTag") + &part('@', "digest");
    let image = format!(
        "{}{}",
        entry.str_at("newName").unwrap_or(name),
        if new_version.is_empty() { version } else { &new_version }
    );
    let former = container.items_at(FORMER_IMAGES).iter().cloned().chain([old.clone()]).collect();
    edit::set(container, FORMER_IMAGES, Node::new(Value::List(Arc::new(former)), old.span));
    edit::set(container, "image", edit::string(&image, entry.span));
}
