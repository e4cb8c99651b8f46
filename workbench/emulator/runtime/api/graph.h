// Graphs of work, and their instances.
#pragma once

#include <algorithm>

#include "stream.h"

struct hipGraphNode {
  hipGraph_t graph;
  hipwb::api::SharedWork work;
  hipwb::api::Nodes dependencies;
  hipGraphNode_t original = nullptr;      // of a clone
  std::vector<void *> argument_pointers;  // which hipGraphKernelNodeGetParams lends to the program
};

struct ihipGraph {
  hipwb::api::Nodes nodes;  // in the order of their creation
  bool is_child = false;    // and so its node's to destroy
};

namespace hipwb::api {

inline bool contains(const Nodes &nodes, hipGraphNode_t node) {
  return std::find(nodes.begin(), nodes.end(), node) != nodes.end();
}

// The program's list, checked.
Nodes nodes_in(const ihipGraph &, const hipGraphNode_t *nodes, size_t count);
hipGraphNode_t add_node(ihipGraph &, Nodes dependencies, SharedWork);
hipGraph_t clone_graph(const ihipGraph &);
void destroy_graph(ihipGraph &);

// A node's own copy of another graph. The program may edit it, so an instance takes a snapshot.
struct ChildGraph : Work {
  explicit ChildGraph(hipGraph_t original)
      : graph(clone_graph(live(original)), [](hipGraph_t clone) { destroy_graph(*clone); }) {
    graph->is_child = true;
  }
  hipGraphNodeType type() const override { return hipGraphNodeTypeGraph; }
  void run() const override;

  std::shared_ptr<ihipGraph> graph;
};

struct NoWork : Work {
  explicit NoWork(hipGraphNodeType kind = hipGraphNodeTypeEmpty) : kind(kind) {}
  hipGraphNodeType type() const override { return kind; }
  void run() const override {}

  hipGraphNodeType kind;
};

// What each kind of node has three calls for.
void add_node(hipGraphNode_t *added, hipGraph_t, const hipGraphNode_t *dependencies, size_t count, SharedWork);
void set_work(hipGraphNode_t, SharedWork);
void set_work(hipGraphExec_t, hipGraphNode_t, SharedWork);

template <class Kind>
const Kind &work_of(hipGraphNode_t node) {
  return given(dynamic_cast<const Kind *>(live(node).work.get()));
}

}  // namespace hipwb::api
