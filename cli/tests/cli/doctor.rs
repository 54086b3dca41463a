use serde_json::json;

use crate::sandbox::Sandbox;

/// The checks that failed, each with its fix.
fn failures(sandbox: &Sandbox) -> Vec<String> {
    let checks = sandbox.run(&["doctor", "--json"]).expect(1, "").json();
    let failed = checks.as_array().unwrap().iter().filter(|check| check["status"] == "failed");
    failed.map(|check| ["check", "detail", "fix"].map(|name| check[name].as_str().unwrap()).join(" | ")).collect()
}

#[test]
fn a_guard_that_is_installed_nowhere_says_how_to_add_it() {
    let failures = failures(&Sandbox::new());
    assert!(failures.len() == 1 && failures[0].contains("dsh plugin --profile web add"), "{failures:?}");
}

#[test]
fn each_fault_is_found_and_comes_with_its_fix() {
    let sandbox = Sandbox::new().with("DSH_GUARD_CONFIG", "config.json");
    let bundles = ["dsh-guard", "dsh-jev-guard", "@cyd-prc/dsh-threat-gate"];
    sandbox.write(".dsh/profiles/web/package.json", json!({"dsh": {"profile": {"bundles": bundles}}}).to_string());
    sandbox.write(".dsh/profiles/web/cordis.patch.yml", "# nothing yet\n");
    sandbox.write(
        ".dsh/cordis.patch.yml",
        "- id: threat-gate\r\n  disabled: true\r\n- id: other\r\n  disabled: !!js process.env.X\r\n\
         - {id: dsh-guard, disabled: true, config: {windowSize: '5'}}\r\n",
    );
    sandbox.write("config.json", "{\"langg\": \"en\"}");
    sandbox.write(".jev-guard", "a file where the folder should be");
    let failures = failures(&sandbox);
    let expected =
        ["remove `disabled: true`", "npm run build", "windowSize", "remove dsh-jev-guard", "langg", "DSH_GUARD_HOME"];
    assert_eq!(failures.len(), expected.len(), "{failures:#?}");
    assert!(failures.iter().zip(expected).all(|(failure, part)| failure.contains(part)), "{failures:#?}");
}

#[test]
fn a_hook_that_the_settings_turn_off_is_a_fault() {
    let sandbox = Sandbox::new().with("CLAUDE_CONFIG_DIR", "user");
    sandbox.write("user/settings.json", r#"{"disableAllHooks": true}"#);
    let installed = sandbox.run(&["hook", "install", "claude"]).expect(0, "Added").expect(0, "Calls run unguarded");
    assert!(!installed.out.contains("are guarded"), "{installed:?}");
    assert!(failures(&sandbox)[0].contains("user/settings.json turns all hooks off"));
    sandbox.write(".claude/settings.json", r#"{"disableAllHooks": false}"#);
    sandbox.run(&["doctor"]).expect(0, "is working");
    sandbox.write(".claude/settings.local.json", "\u{feff}{\"disableAllHooks\": true}\r\n");
    assert!(failures(&sandbox)[0].contains("settings.local.json turns all hooks off"));
}

#[test]
fn so_is_one_that_codexs_config_turns_off_or_that_a_broken_file_holds() {
    let sandbox = Sandbox::new();
    sandbox.run(&["hook", "install", "codex"]).expect(0, "Added");
    for name in ["hooks", "codex_hooks"] {
        sandbox.write(".codex/config.toml", format!("\u{feff}model = 'm'\r\n[features]\r\n{name} = false\r\n"));
        let failures = failures(&sandbox);
        assert!(failures.len() == 1 && failures[0].contains("config.toml turns all hooks off"), "{failures:?}");
    }
    sandbox.write(".codex/config.toml", "features.hooks = true");
    sandbox.run(&["doctor"]).expect(0, "is working");
    sandbox.write(".codex/hooks.json", sandbox.read(".codex/hooks.json") + ",");
    assert!(failures(&sandbox)[0].contains("hooks.json is not valid JSON"));
}
