//! The command line's frame, and the verbs that judge, check and install.

messages! {
    needs_terminal() =>
        "only a person at a terminal may do this, and there is no terminal here",
        "只有坐在终端前的人才能执行此操作，而这里没有终端";
    inside_agent_shell(variable) =>
        "only a person may do this, and this is an agent's shell ({variable} is set); use your own terminal",
        "只有人才能执行此操作，而这里是智能体的 shell（已设置 {variable}）；请在你自己的终端中运行";
}
