#include "schema/messages.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>

#include "kernels/kernel.hpp"
#include "renderer/views/scene.hpp"
#include "schema/limits.hpp"
#include "tests/support/networks.hpp"

namespace loom::test {
namespace {

using testing::HasSubstr;

Sender sender(std::string name = "policy") {
  Sender head;
  head.run = 7;
  head.name = std::move(name);
  head.sequence = 3;
  return head;
}

std::pair<Fault, std::string> refusal_of(const std::function<void()>& attempt) {
  try {
    attempt();
  } catch (const Error& error) {
    return {error.fault(), error.what()};
  }
  throw std::runtime_error("it was accepted");
}

std::pair<Fault, std::string> refusal_of(const zmq::message_t& bytes) {
  return refusal_of([&] { decode(bytes, limits::message_bytes); });
}

auto is(Fault fault, const std::string& words) { return testing::Pair(fault, HasSubstr(words)); }

TEST(Messages, SnapshotSurvivesTheWireAtAnyAddress) {
  Snapshot sent = *fourier(6, 5);
  sent.step = -12;
  sent.scalars = {{"損失", 0.25}};
  sent.weights[3] = INFINITY;
  sent.doubt = "why not";
  const zmq::message_t bytes = encode(sender(), sent);
  for (std::size_t shift = 0; shift < 8; ++shift) {
    std::vector<char> moved(bytes.size() + shift);
    std::memcpy(&moved[shift], bytes.data(), bytes.size());
    const auto [head, got] =
        std::get<Update>(decode(zmq::message_t(&moved[shift], bytes.size(), nullptr), limits::message_bytes));
    EXPECT_EQ(head.name, "policy");
    EXPECT_EQ(*got.network, *sent.network);
    EXPECT_EQ(got.weights, sent.weights);
    EXPECT_EQ(std::tie(got.step, got.run, got.sequence, got.doubt), std::tuple(-12, 7U, 3U, "why not"));
    EXPECT_EQ(std::tie(got.scalars.at(0).name, got.scalars.at(0).value), std::tuple("損失", 0.25));
  }
}

TEST(Messages, EveryTruncationIsRefused) {
  const zmq::message_t bytes = encode(sender(), *loom_network());
  for (std::size_t size = 0; size + 8 < bytes.size(); ++size) {
    ASSERT_EQ(refusal_of(zmq::message_t(bytes.data(), size)).first, Fault::Malformed) << size;
  }
}

TEST(Messages, WhateverSurvivesCorruptionCanBeEvaluatedAndCompiled) {
  const zmq::message_t bytes = encode(sender(), *fourier(4, 3));
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int accepted = 0;
  int refused = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    zmq::message_t changed(bytes.data(), bytes.size());
    for (int i = 0; i <= trial % 3; ++i)
      changed.data<std::uint8_t>()[random() % changed.size()] = random() % (trial % 2 == 0 ? 256 : 8);
    try {
      const Message message = decode(changed, limits::message_bytes);
      const auto* update = std::get_if<Update>(&message);
      if (update == nullptr) continue;
      const Network& network = *update->snapshot.network;
      const Slice slice = Scene{std::make_shared<Snapshot>(update->snapshot), View::Auto, {}}.slice();
      ASSERT_EQ(Reference(network.graph, update->snapshot.weights)(slice.point(0, 0)).size(),
                network.outputs.size());
      if (++accepted % 10 != 0) continue;
      const Plan plan(network.graph);
      const std::optional<KernelSource> source = generate(plan, Backend::cpu, {});
      ASSERT_TRUE(source && !source->layout.pack(plan.constants(update->snapshot.weights, slice)).empty());
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(accepted, 1000);
  EXPECT_GT(refused, 1000);
}

TEST(Messages, OtherVersionsTypesAndSizesAreNamed) {
  const auto message = [](std::uint32_t version, int type) {
    flatbuffers::FlatBufferBuilder b;
    wire::FinishMessageBuffer(b, wire::CreateMessage(b, version, static_cast<wire::Body>(type),
                                                     wire::CreateStatusRequest(b).Union()));
    return zmq::message_t(b.GetBufferPointer(), b.GetSize());
  };
  EXPECT_THAT(refusal_of(message(protocol_version + 1, 5)), is(Fault::WrongVersion, "version 2"));
  EXPECT_THAT(refusal_of(message(protocol_version, 99)), is(Fault::Unsupported, "type 99"));
  EXPECT_THAT(refusal_of(zmq::message_t(std::string("GET / HTTP/1.1\r\n\r\n"))),
              is(Fault::Malformed, "not a Pixel Loom message"));
  EXPECT_THAT(refusal_of([&] { decode(message(protocol_version, 5), 16); }),
              is(Fault::TooLarge, "the limit is 16"));
}

TEST(Messages, InconsistentSnapshotsAreNamed) {
  const auto after = [](const std::function<void(Snapshot&, Network&)>& change) {
    Snapshot snapshot = *loom_network();
    auto network = std::make_shared<Network>(*snapshot.network);
    snapshot.network = network;
    change(snapshot, *network);
    return refusal_of(encode(sender(), snapshot));
  };
  EXPECT_THAT(after([](Snapshot& s, Network&) { s.weights.pop_back(); }),
              is(Fault::Invalid, "needs 99 weights but the message has 98"));
  EXPECT_THAT(after([](Snapshot& s, Network&) { s.scalars.resize(65, {"x"}); }),
              is(Fault::TooLarge, "65 scalars"));
  EXPECT_THAT(after([](Snapshot&, Network& n) { n.outputs.pop_back(); }),
              is(Fault::Invalid, "3 outputs but 2 are named"));
  EXPECT_THAT(after([](Snapshot&, Network& n) { n.inputs.pop_back(); }),
              is(Fault::Invalid, "2 inputs but 1 are described"));
  EXPECT_THAT(after([](Snapshot&, Network& n) { n.inputs[1].high = NAN; }), is(Fault::Invalid, "input 'x1'"));
  EXPECT_THAT(after([](Snapshot&, Network& n) { n.inputs[0].high = -1; }),
              is(Fault::Invalid, "two different ends"));
  EXPECT_THAT(after([](Snapshot&, Network& n) { n.view = static_cast<View>(99); }),
              is(Fault::Invalid, "view 9"));
  EXPECT_THAT(after([](Snapshot&, Network& n) { n.graph = {}; }), is(Fault::Invalid, "no nodes"));
  EXPECT_THAT(refusal_of(encode(sender("\x1b[2J"), *loom_network())),
              is(Fault::Invalid, "control character"));
  EXPECT_THAT(refusal_of(encode(sender(std::string(129, 'a')), *loom_network())),
              is(Fault::TooLarge, "129 bytes"));
}

TEST(Graphs, BadNodesAreNamed) {
  const auto adding = [](const Node& node) {
    Graph graph;
    graph.input(2);
    graph.weights(4, 3);
    return refusal_of([&] { graph.add(node); });
  };
  EXPECT_THAT(adding({Op::Relu, 1, 2, {2}}), is(Fault::Invalid, "does not come before it"));
  EXPECT_THAT(adding({Op::Relu, 1, 3, {0}}), is(Fault::Invalid, "another shape"));
  EXPECT_THAT(adding({Op::Add, 1, 2, {0}}), is(Fault::Invalid, "number of arguments"));
  EXPECT_THAT(adding({Op::Add, 4, 3, {0, 1}}), is(Fault::Invalid, "do not broadcast"));
  EXPECT_THAT(adding({Op::Linear, 1, 4, {0, 1}}), is(Fault::Invalid, "another width"));
  EXPECT_THAT(adding({Op::Linear, 1, 1, {0, 0}}), is(Fault::Invalid, "depend on the input"));
  EXPECT_THAT(adding({Op::Gather, 1, 1, {0, 1}, {14}}), is(Fault::Invalid, "past its arguments"));
  EXPECT_THAT(adding({Op::Strided, 3, 4, {1}, {1, 1, 3}}), is(Fault::Invalid, "past its argument"));
  EXPECT_THAT(adding({Op::Weights, 0, 4}), is(Fault::Invalid, "empty"));
  EXPECT_THAT(adding({Op::Weights, UINT32_MAX, UINT32_MAX}), is(Fault::TooLarge, "values in one node"));
  EXPECT_THAT(adding({static_cast<Op>(200), 1, 1}), is(Fault::Unsupported, "op 200"));
}

TEST(Graphs, TiedWeightsCannotHideTheirWork) {
  Graph graph;
  NodeId x = graph.input(1024);
  const NodeId matrix = graph.weights(1024, 1024);
  for (int i = 0; i < 40; ++i) x = graph.apply(Op::Linear, {x, matrix});
  EXPECT_THAT(refusal_of([&] { graph.check_limits(); }), is(Fault::TooLarge, "multiplications per pixel"));
}

TEST(Reference, GivesKnownNumbers) {
  Graph graph;
  const NodeId x = graph.input(2);
  const NodeId transposed = graph.strided(graph.weights(2, 2), 2, 2, 0, 1, 2);
  const NodeId hidden =
      graph.apply(Op::Relu, {graph.apply(Op::Linear, {x, transposed, graph.weights(1, 2)})});
  graph.gather({hidden, graph.apply(Op::Sum, {x})}, {2, 1, 0});
  const std::vector<float> weights{1, 2, 3, 4, -20, 0.5};
  EXPECT_THAT(Reference(graph, weights)(std::array{2.0, 5.0}), testing::ElementsAre(7, 24.5, 0));
}

}  // namespace
}  // namespace loom::test
