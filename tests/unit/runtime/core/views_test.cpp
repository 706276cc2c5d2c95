#include <catch2/catch.hpp>
#include <limits>

#include "tests/unit/runtime/core/sketch.h"

namespace oikos::rt {
namespace {

using Status = Answer::Status;

/// `view label(who: Person, size: real, good: Good, note: text? = none) { out text = "{who}{size}{good}{note}" }`
class Labels {
 public:
  Labels() {
    const std::int32_t person = sketch_.entity("Person", 3);
    const List<Parameter> parameters = sketch_.keep<Parameter>({{"who", {Kind::Row, person}, false, false},
                                                                {"size", {Kind::Real}, false, false},
                                                                {"good", {Kind::Enum, 0}, false, false},
                                                                {"note", {Kind::Text}, true, true}});
    const std::int32_t kernel = sketch_.kernel([this, parameters](const Call& call) {
      std::int64_t chain = empty_chain;
      for (std::int32_t i = 0; i < parameters.count; ++i)
        chain = call(Service::Append, chain, call(Service::Item, call.end, i < 3 ? i : 5), parameters[i].tag.bits());
      last_text = call(Service::Spell, chain);
      call(Service::Answer, call(Service::Seal, call(Service::Append, empty_chain, last_text)));
    });
    view = {"label", parameters, 1, kernel};
    model_ = sketch_.descriptor();
    model_.shapes = sketch_.keep<Shape>(
        {{Shape::Is::Scalar, 1, {Kind::Text}}, {Shape::Is::Object, 1, {}, -1, sketch_.keep<Member>({{"text", 0}})}});
    REQUIRE_FALSE(world.emplace(model_).start());
    sketch_.act(*world, [person](const Call& call) {
      call(Service::Begin);
      call(Service::Remove, person, 1);
      call(Service::Commit);
    });
  }

  Answer ask(const std::vector<Argument>& arguments) { return world->ask(view, arguments); }

 private:
  Sketch sketch_;
  Descriptor model_{};

 public:
  std::optional<World> world;
  View view{};
  std::int64_t last_text = 0;
};

Argument whole(std::int64_t number) { return {Given::Value, {number}}; }
Argument real(double number) { return {Given::Value, {.real = number}}; }
Argument text(std::string_view text) { return {Given::Value, {}, text}; }

TEST_CASE("a view takes ids and plain values, and leaves no text behind") {
  Labels labels;
  CHECK(labels.ask({whole(2), real(0.5), whole(1)}).json == R"({"text": "20.5coal"})");
  CHECK(labels.last_text == 1);
  CHECK(labels.ask({whole(0), real(2), whole(0), text("\"\x01\xff")}).json == R"({"text": "02grain\"\u0001\ufffd"})");
  CHECK(labels.last_text == 2);
  CHECK(labels.ask({whole(0), real(3), whole(0), {Given::None}}).json == R"({"text": "03grain"})");
  CHECK(labels.last_text == 1);
}

TEST_CASE("a view names the argument that it refuses") {
  Labels labels;
  const auto refusal = [&](const std::vector<Argument>& arguments) {
    const Answer answer = labels.ask(arguments);
    return std::pair(answer.status, answer.argument);
  };
  for (const std::int64_t id : {-1, 1, 3})
    CHECK(refusal({whole(id), real(1), whole(0)}) == std::pair(Status::NoRow, 0));
  CHECK(refusal({{Given::None}, real(1), whole(0)}) == std::pair(Status::BadArgument, 0));
  CHECK(refusal({whole(0), real(std::numeric_limits<double>::quiet_NaN())}) == std::pair(Status::BadArgument, 1));
  CHECK(refusal({whole(0), real(1), whole(2)}) == std::pair(Status::BadArgument, 2));
  CHECK(refusal({whole(0), real(1)}) == std::pair(Status::BadArgument, 2));
  CHECK(refusal({whole(0), real(1), whole(0), text(""), text("")}) == std::pair(Status::BadArgument, 4));
  CHECK(labels.last_text == 0);
  labels.view.kernel = -1;
  CHECK(labels.ask({}).status == Status::NotCompiled);
}

}  // namespace
}  // namespace oikos::rt
