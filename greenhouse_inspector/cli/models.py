from greenhouse_inspector.cli import options

app = options.group("")
