// The shape of a graph: its nodes and its edges.
#include "graph.h"

#include <map>

namespace hipwb::api {
namespace {

void remove_from(Nodes &nodes, hipGraphNode_t node) {
  nodes.erase(std::remove(nodes.begin(), nodes.end(), node), nodes.end());
}

// Without a list the program asks only how many there are.
void list_nodes(const Nodes &nodes, hipGraphNode_t *list, size_t *count) {
  for (size_t i = 0; list && i < given(count); i++) list[i] = i < nodes.size() ? nodes[i] : nullptr;
  given(count) = list ? std::min(*count, nodes.size()) : nodes.size();
}

}  // namespace

Nodes nodes_in(const ihipGraph &graph, const hipGraphNode_t *nodes, size_t count) {
  require(nodes || !count);
  for (size_t i = 0; i < count; i++) require(live(nodes[i]).graph == &graph);
  return Nodes(nodes, nodes + count);
}

hipGraphNode_t add_node(ihipGraph &graph, Nodes dependencies, SharedWork work) {
  for (hipGraphNode_t dependency : dependencies)
    require(is_live(dependency) && std::count(dependencies.begin(), dependencies.end(), dependency) == 1);
  graph.nodes.push_back(create(hipGraphNode{&graph, std::move(work), std::move(dependencies), nullptr, {}}));
  return graph.nodes.back();
}

void add_node(hipGraphNode_t *added, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count,
              SharedWork work) {
  require(added && is_live(graph));
  *added = add_node(*graph, nodes_in(*graph, dependencies, count), std::move(work));
}

void set_work(hipGraphNode_t node, SharedWork work) {
  require(live(node).work->type() == work->type());
  node->work = std::move(work);
}

hipGraph_t clone_graph(const ihipGraph &graph) {
  hipGraph_t clone = create(ihipGraph{});
  std::map<const void *, hipGraphNode_t> clones;
  for (hipGraphNode_t node : graph.nodes) {
    auto *child = dynamic_cast<const ChildGraph *>(node->work.get());
    clones[node] = add_node(*clone, {}, child ? shared(ChildGraph(child->graph.get())) : node->work);
    clones[node]->original = node;
  }
  for (hipGraphNode_t node : graph.nodes)
    for (hipGraphNode_t dependency : node->dependencies) clones[node]->dependencies.push_back(clones[dependency]);
  return clone;
}

void destroy_graph(ihipGraph &graph) {
  for (hipGraphNode_t node : graph.nodes) retire(node);
  retire(&graph);
}

HIPWB_API hipError_t hipGraphCreate(hipGraph_t *graph, unsigned flags) {
  return serve([&] {
    require(graph && flags == 0);
    *graph = create(ihipGraph{});
  });
}

HIPWB_API hipError_t hipGraphDestroy(hipGraph_t graph) {
  return serve([&] {
    require(!live(graph).is_child, hipErrorIllegalState);
    destroy_graph(*graph);
  });
}

HIPWB_API hipError_t hipGraphClone(hipGraph_t *clone, hipGraph_t graph) {
  return serve([&] {
    require(clone);
    *clone = clone_graph(live(graph));
  });
}

HIPWB_API hipError_t hipGraphNodeFindInClone(hipGraphNode_t *found, hipGraphNode_t original, hipGraph_t clone) {
  return serve([&] {
    require(found && original);
    for (hipGraphNode_t node : live(clone).nodes)
      if (node->original == original) return void(*found = node);
    fail(hipErrorInvalidValue);
  });
}

HIPWB_API hipError_t hipGraphDestroyNode(hipGraphNode_t node) {
  return serve([&] {
    Nodes &nodes = live(node).graph->nodes;
    remove_from(nodes, node);
    for (hipGraphNode_t other : nodes) remove_from(other->dependencies, node);
    retire(node);
  });
}

HIPWB_API hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to,
                                             size_t count) {
  return serve([&] {
    Nodes sources = nodes_in(live(graph), from, count), targets = nodes_in(*graph, to, count);
    for (size_t i = 0; i < count; i++) {
      require(sources[i] != targets[i] && !contains(targets[i]->dependencies, sources[i]));
      targets[i]->dependencies.push_back(sources[i]);
    }
  });
}

HIPWB_API hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to,
                                                size_t count) {
  return serve([&] {
    Nodes sources = nodes_in(live(graph), from, count), targets = nodes_in(*graph, to, count);
    for (size_t i = 0; i < count; i++) {
      require(contains(targets[i]->dependencies, sources[i]));
      remove_from(targets[i]->dependencies, sources[i]);
    }
  });
}

HIPWB_API hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count) {
  return serve([&] { list_nodes(live(graph).nodes, nodes, count); });
}

HIPWB_API hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count) {
  return serve([&] {
    Nodes roots;
    for (hipGraphNode_t node : live(graph).nodes)
      if (node->dependencies.empty()) roots.push_back(node);
    list_nodes(roots, nodes, count);
  });
}

HIPWB_API hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t *from, hipGraphNode_t *to, size_t *count) {
  return serve([&] {
    require(!from == !to);
    Nodes sources, targets;
    for (hipGraphNode_t node : live(graph).nodes) {
      sources.insert(sources.end(), node->dependencies.begin(), node->dependencies.end());
      targets.resize(sources.size(), node);
    }
    size_t room = given(count);
    list_nodes(sources, from, &room);
    list_nodes(targets, to, count);
  });
}

HIPWB_API hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count) {
  return serve([&] { list_nodes(live(node).dependencies, nodes, count); });
}

HIPWB_API hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count) {
  return serve([&] {
    Nodes dependents;
    for (hipGraphNode_t other : live(node).graph->nodes)
      if (contains(other->dependencies, node)) dependents.push_back(other);
    list_nodes(dependents, nodes, count);
  });
}

HIPWB_API hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType *type) {
  return serve([&] { given(type) = live(node).work->type(); });
}

}  // namespace hipwb::api
