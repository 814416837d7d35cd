import pytest

from greenhouse_inspector.nodes.processes import private_domain, ros_available

collect_ignore_glob = [] if ros_available() else ["test_*.py"]


@pytest.fixture(scope="module", autouse=True)
def domain():
    with private_domain() as number:
        yield number


@pytest.fixture(scope="module")
def client(domain):
    from greenhouse_inspector.nodes.operator import operator

    with operator() as node:
        yield node


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("graph")


@pytest.fixture(scope="module")
def start(folder, client):
    """Starts real nodes on a short, fully planted bench."""
    from greenhouse_inspector.nodes.processes import Graph

    site = folder / "site.yaml"
    bench = "{name: A, centre: [2, 0.85], length: 3, height: 1, rows: 4}"
    site.write_text(f"benches: [{bench}]\nsimulation: {{empty_share: 0}}")
    graphs = []

    def start_graph(nodes, **parameters):
        graphs.append(
            graph := Graph(
                nodes, {"site": site, "data": folder} | parameters, folder / "logs"
            ).__enter__()
        )
        client.wait_for_nodes([node.name for node in nodes], graph.check)
        return graph

    yield start_graph
    for graph in graphs:
        graph.__exit__(None, None, None)
