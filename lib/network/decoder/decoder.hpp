#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "antiphon/setting.hpp"
#include "network/decoder/stages.hpp"

/// The efficient rule at a cost that follows the links. docs/decoding.md describes the method.
namespace antiphon::detail {

/// What the decoder knows before it sees a network or its outcomes.
struct DecoderPlan {
  /// For the setting's sizes, prior and density, where s may be 0. Refuses a network that is too large.
  DecoderPlan(const OutputSampler& sampler, const Setting& setting, Count largest_input);

  Prior prior;
  double prior_nats;  ///< −log of a set's prior probability, less its prices
  double theta;
  std::size_t top;                  ///< the largest input that matters
  std::vector<double> other_input;  ///< the law of a β-node's input from all the α-nodes but one
  bool exact;                       ///< whether the sets are few enough to search them to the end
  bool dense;                       ///< whether belief propagation conditions each β-node on s
  double seconds;                   ///< a rough estimate for one decoding
  double bytes;                     ///< likewise
};

/// Decodes one vector of outcomes. It refers to its arguments, and never sees which nodes were excited.
class Decoder {
 public:
  Decoder(const DecoderPlan& plan, const OutputSampler& sampler, Links links,
          std::span<const double> outcomes, Random& random, const Cancellation& cancellation);

  const Likelihood& likelihood() const { return likelihood_; }

  /// A likely set, by belief propagation and swaps.
  CostedSet guess();

  struct Proof {
    bool finished;  ///< whether no set is likelier than the best
    Count ties;     ///< the sets seen that are as likely as the best, itself included
  };

  /// Improves `best` by branch and bound, within `work` unless the plan is exact. It looks for up to
  /// `most_ties` equally likely sets, and takes one of them at random.
  Proof prove(CostedSet& best, Count most_ties, double work);

  /// The chance that each node is excited, given a possible set that is the likeliest or near it.
  std::vector<double> posteriors(const CostedSet& best, double work);

 private:
  void screen();
  std::vector<Count> shortlist(double dismissed) const;
  Beliefs propagate(const PropagationEffort& effort);
  bool stands_out(const CostedSet& set) const;
  CostedSet climb_from(const Beliefs& beliefs, std::vector<Count> hinted, bool& sure) const;

  const DecoderPlan& plan_;
  Links links_;
  Random& random_;
  const Cancellation& cancellation_;
  Likelihood likelihood_;
  /// A set of this cost would have a posterior of 1 if the outcomes had their average probability. Sets that
  /// fit by accident seldom cost much less, and below capacity the excited set usually does.
  double accidental_cost_ = 0;
  Screening screening_;
};

}  // namespace antiphon::detail
