//! Hosts and plugins of one major version must agree on the layout for ever.

use std::collections::BTreeSet;

use abi_stable::StableAbi;
use abi_stable::type_layout::TypeLayout;
use dsh_guard_interface::abi::ModuleRef;

/// One line for each field of each type of ours that the root module reaches, and for each method's signature.
fn describe(layout: &'static TypeLayout, seen: &mut BTreeSet<String>, lines: &mut Vec<String>) {
    if !seen.insert(layout.full_type().to_string()) {
        return;
    }
    for field in layout.get_fields().into_iter().flatten() {
        let functions = || field.function_range().iter();
        if layout.package().as_str() == env!("CARGO_PKG_NAME") {
            let signature = functions().next().map(|function| function.to_string());
            let kind = signature.unwrap_or_else(|| field.layout().full_type().to_string());
            lines.push(format!("{}.{}: {}", layout.name(), field.name(), kind.lines().next().unwrap_or_default()));
        }
        describe(field.layout(), seen, lines);
        for part in functions().flat_map(|function| function.get_params_ret_iter()) {
            describe(part.layout(), seen, lines);
        }
    }
    for field in layout.phantom_fields() {
        describe(field.layout(), seen, lines);
    }
}

#[test]
fn the_layout_changes_only_with_the_major_version() {
    let mut lines = Vec::new();
    describe(ModuleRef::LAYOUT, &mut BTreeSet::new(), &mut lines);
    let frozen = include_str!(concat!("layout-", env!("CARGO_PKG_VERSION_MAJOR"), ".txt"));
    assert!(frozen.lines().eq(&lines), "raise the major version, and freeze its layout:\n{}\n", lines.join("\n"));
}
