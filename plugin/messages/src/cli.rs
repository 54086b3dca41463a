//! The command line's frame, and the verbs that judge, check and install.

messages! {
    needs_terminal() =>
        "only a person at a terminal may do this, and there is no terminal here",
        "只有坐在终端前的人才能执行此操作，而这里没有终端";
    inside_agent_shell(variable) =>
        "only a person may do this, and this is an agent's shell ({variable} is set); use your own terminal",
        "只有人才能执行此操作，而这里是智能体的 shell（已设置 {variable}）；请在你自己的终端中运行";
    no_such_folder(folder) => "--cwd: {folder} is not a folder", "--cwd：{folder} 不是目录";
    bad_line(error) => "the input is not the JSON that was expected ({error})", "输入不是预期的 JSON（{error}）";

    deny_rules(count) => "Never allowed ({count})", "一律禁止（{count}）";
    ask_rules(count) => "A person must confirm ({count})", "须由人确认（{count}）";
    user_rules(count) => "Your rules ({count})", "你的规则（{count}）";
    selftest_passed(count) => "All {count} checks pass.", "全部 {count} 项检查通过。";
    selftest_failed(failed, count) => "{failed} of {count} checks failed.", "{count} 项检查中有 {failed} 项未通过。";
    expected(verdict) => "expected {verdict}", "预期为 {verdict}";
}
