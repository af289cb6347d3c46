// Whether an execution is consistent, and whether it has a race. The names of the relations are the paper's.
#pragma once

#include <twinrun/oracle/litmus.hpp>

#include "relation.hpp"

namespace twinrun::oracle::axiomatic {

/// The initial writes are not events: nothing leads to them, so they are on no cycle. A read of one has no rf edge.
/// A skipped access keeps its place in sb, where it joins only events that sb joins anyway.
struct ExecutionGraph {
  EventSet reads = 0;
  EventSet writes = 0;  ///< An update is in both.
  EventSet fences = 0;
  EventSet plain = 0;
  EventSet acquiring = 0;  ///< With that order or a stronger one.
  EventSet releasing = 0;  ///< Likewise.
  EventSet seq_cst = 0;

  Relation same_location;
  Relation sb;
  Relation rf;
  Relation mo;
  Relation rb;
};

Relation happens_before(const ExecutionGraph& graph);

/// All axioms but atomicity, which must hold already.
bool is_consistent(const ExecutionGraph& graph, const Relation& hb, LitmusModel model);

/// What coherence asks of each location alone. More edges never make it true, so it can judge a part of an execution.
bool is_coherent_by_location(const ExecutionGraph& graph);

bool has_race(const ExecutionGraph& graph, const Relation& hb);

}  // namespace twinrun::oracle::axiomatic
