configuration:
  enable_mcp:
    name: Allow MCP servers
    description: Lets you give Codex tools from MCP servers on the internet. Add them in the panel, under Extensions.
  enable_local_mcp:
    name: Allow MCP servers on your network
    description: Also permits MCP servers in your home or in another App. Turning it off removes them for good.
  enable_stdio_mcp:
    name: Allow MCP programs
    description: Also permits the MCP programs that come with the App. They run isolated, with no network and none of your files.
  enable_browser:
    name: Allow the browser
    description: Lets Codex open public web pages in an isolated browser. It asks first, and needs 2 GB of memory.
  max_parallel_turns:
    name: Parallel turns
    description: How many chats may work at once. Others wait their turn. Lower it on a machine with little memory.
  log_level:
    name: Log level
    description: How much the App writes to its log.
