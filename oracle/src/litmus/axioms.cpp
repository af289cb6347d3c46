#include "axioms.hpp"

namespace twinrun::oracle::axiomatic {
namespace {

Relation is(EventSet events) { return Relation::identity(events); }

Relation partial_sc_order(const ExecutionGraph& graph, const Relation& hb, const Relation& eco) {
  const Relation sc = is(graph.seq_cst);
  const Relation sc_fence = is(graph.seq_cst & graph.fences);
  const Relation scb = graph.sb | graph.sb * hb * graph.sb | (hb & graph.same_location) | graph.mo | graph.rb;
  const Relation psc_base = (sc | sc_fence * hb) * scb * (sc | hb * sc_fence);
  const Relation psc_fences = sc_fence * (hb | hb * eco * hb) * sc_fence;
  return psc_base | psc_fences;
}

}  // namespace

Relation happens_before(const ExecutionGraph& graph) {
  const Relation fence = is(graph.fences);
  const Relation release_sequence =
      is(graph.writes & ~graph.plain) * (graph.rf * is(graph.reads & graph.writes)).closure().or_same();
  const Relation sw = is(graph.releasing) * (fence * graph.sb).or_same() * release_sequence * graph.rf *
                      (graph.sb * fence).or_same() * is(graph.acquiring);
  return (graph.sb | sw).closure();
}

bool is_consistent(const ExecutionGraph& graph, const Relation& hb, LitmusModel model) {
  const Relation eco = (graph.rf | graph.mo | graph.rb).closure();
  if (model == LitmusModel::sequential) return (graph.sb | eco).acyclic();
  return (hb * eco.or_same()).irreflexive() && (graph.sb | graph.rf).acyclic() &&
         (graph.seq_cst == 0 || partial_sc_order(graph, hb, eco).acyclic());
}

bool is_coherent_by_location(const ExecutionGraph& graph) {
  return ((graph.sb & graph.same_location) | graph.rf | graph.mo | graph.rb).acyclic();
}

bool has_race(const ExecutionGraph& graph, const Relation& hb) {
  bool found = false;
  for_each_event(graph.plain & graph.writes, [&](int write) {
    const EventSet conflicting = graph.same_location.after(write) & (graph.reads | graph.writes) & ~only(write);
    for_each_event(conflicting & ~hb.after(write), [&](int other) { found |= (hb.after(other) & only(write)) == 0; });
  });
  return found;
}

}  // namespace twinrun::oracle::axiomatic
