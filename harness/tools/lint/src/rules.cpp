#include "rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "send_matchers.hpp"

namespace twinrun::lint {
namespace {

/// Matchers cannot recurse, so a path such as `a.b[0].c` is followed by defining one anew for each step.
constexpr int path_length = 4;

constexpr const char* definitions[] = {
    R"(let usersCall callExpr(unless(isExpansionInSystemHeader()),
      unless(isExpansionInFileMatching("/include/twinrun/"))))",
    // A template is judged where it is instantiated, with its real types.
    R"(let pattern decl(unless(isInstantiated()), hasAncestor(decl(anyOf(functionTemplateDecl(), classTemplateDecl())))))",
    // GoogleTest's macros define these in the user's file.
    R"(let registersTest varDecl(matchesName("::(test_info_|gtest_[^:]*_)$")))",
    R"(let usersVariable varDecl(isDefinition(), unless(pattern), unless(isImplicit()), unless(isExpansionInSystemHeader()),
      unless(isExpansionInFileMatching("/include/twinrun/")), unless(registersTest)))",
    R"(let spawn cxxMemberCallExpr(callee(cxxMethodDecl(hasName("::twinrun::Scope::spawn"))), usersCall))",
    // A captured `this` is a pointer in the closure, but means a reference.
    R"(let shareableThis fieldDecl(hasType(pointsTo(cxxRecordDecl().bind("self"))),
      hasAncestor(cxxMethodDecl(ofClass(equalsBoundNode("self")))), unless(hasType(pointsTo(unshareable)))))",

    R"(let unsendableClosure qualType(hasCanonicalType(hasDeclaration(cxxRecordDecl(isLambda(),
      forEach(fieldDecl(hasType(qualType(unsendable).bind("type")), unless(shareableThis)).bind("capture")))))))",
    R"(let erased qualType(hasCanonicalType(hasDeclaration(cxxRecordDecl(
      hasAnyName("::std::function", "::std::move_only_function"))))))",
    R"(let erasesUnsendable expr(ignoringImplicit(cxxConstructExpr(hasType(erased),
      hasArgument(0, hasType(unsendableClosure))))))",
    R"(let erasesUnsendable expr(anyOf(erasesUnsendable,
      ignoringImplicit(explicitCastExpr(hasSourceExpression(erasesUnsendable))))))",

    R"(let accessor cxxMethodDecl(hasAnyName("operator[]", "operator*", "operator->", "at", "front", "back", "data",
      "begin", "end", "rbegin", "rend", "find", "lower_bound", "upper_bound", "value", "get", "top")))",
    R"(let reference varDecl(hasType(hasCanonicalType(referenceType()))))",
};

// "body" is the function that was given the Scope: all its locals die before the scope waits for its children. A
// `dying` expression names one of them, or a part of one.
constexpr const char* locals[] = {
    R"(let join memberExpr(member(hasAnyName("join", "join_or"))))",
    R"(let joinedAtOnce expr(hasParent(expr(hasParent(expr(anyOf(join, hasParent(expr(anyOf(join, hasParent(join)))))))))))",
    R"(let givenScope declRefExpr(to(parmVarDecl(hasDeclContext(functionDecl().bind("body"))))))",
    R"(let spawnFromBody cxxMemberCallExpr(spawn, unless(joinedAtOnce),
      on(expr(anyOf(givenScope, declRefExpr(to(varDecl(reference, hasInitializer(givenScope)))))))))",
    R"(let inBody varDecl(hasLocalStorage(), hasAncestor(functionDecl(equalsBoundNode("body")))))",
    R"(let temporary expr(anyOf(materializeTemporaryExpr(), exprWithCleanups(has(materializeTemporaryExpr())))))",
    R"(let owner expr(hasType(hasCanonicalType(qualType(anyOf(qualType(arrayType()), hasDeclaration(cxxRecordDecl(
      hasAnyName("::std::array", "::std::vector", "::std::deque", "::std::list", "::std::basic_string", "::std::map",
        "::std::set", "::std::unordered_map", "::std::unordered_set", "::std::optional", "::std::expected",
        "::std::unique_ptr", "::std::initializer_list")))))))))",
    R"(let dying expr(unless(anything())))",
};

constexpr const char* one_step_inside_a_local[] = {
    R"(let dyingOwner expr(ignoringParenImpCasts(owner), dying))",
    R"(let dyingVariable varDecl(inBody, anyOf(unless(reference), hasInitializer(expr(anyOf(temporary, dying))),
      hasParent(declStmt(hasParent(cxxForRangeStmt(hasRangeInit(expr(anyOf(dyingOwner, expr(owner, temporary)))))))))))",
    R"(let dying expr(ignoringParenImpCasts(anyOf(
      declRefExpr(to(decl(anyOf(dyingVariable, bindingDecl(forDecomposition(dyingVariable)))))),
      memberExpr(unless(isArrow()), hasObjectExpression(dying)),
      arraySubscriptExpr(hasBase(dyingOwner)),
      cxxOperatorCallExpr(callee(accessor), hasArgument(0, dyingOwner)),
      cxxMemberCallExpr(callee(accessor), unless(hasType(hasCanonicalType(pointerType()))), on(dyingOwner))))))",
};

constexpr const char* views_of_locals[] = {
    R"(let borrower cxxRecordDecl(hasAnyName("::std::span", "::std::basic_string_view")))",
    R"(let viewed expr(dying, unless(hasType(hasCanonicalType(anyOf(qualType(pointerType()), hasDeclaration(borrower)))))))",
    R"(let viewOfLocal expr(anyOf(
      callExpr(callee(functionDecl(hasAnyName("::std::ref", "::std::cref"))), hasArgument(0, dying.bind("dangling"))),
      cxxConstructExpr(hasType(hasCanonicalType(hasDeclaration(borrower))), hasArgument(0, viewed.bind("dangling"))),
      cxxMemberCallExpr(callee(cxxConversionDecl()), hasType(hasCanonicalType(hasDeclaration(borrower))),
        on(viewed.bind("dangling"))))))",
    R"(let isView expr(hasType(hasCanonicalType(hasDeclaration(cxxRecordDecl(anyOf(borrower,
      hasName("::std::reference_wrapper"))))))))",
    R"(let holdsView expr(anyOf(expr(isView, anyOf(viewOfLocal, hasDescendant(viewOfLocal))),
      ignoringImplicit(cxxMemberCallExpr(callee(cxxMethodDecl(hasAnyName("c_str", "data"))), on(dyingOwner.bind("dangling")))))))",
    R"(let namesView declRefExpr(to(varDecl(hasInitializer(holdsView)))))",
    R"(let holdsView expr(anyOf(holdsView, ignoringImplicit(namesView), expr(isView, hasDescendant(namesView)))))",
    // A capture by reference is the bare variable, where one by value is a copy of it.
    R"(let borrowsLocal lambdaExpr(eachOf(
      forEach(declRefExpr(dying).bind("dangling")),
      forEachLambdaCapture(capturesVar(varDecl(anyOf(
        varDecl(isInitCapture(), reference, hasInitializer(dying.bind("dangling"))), hasInitializer(holdsView))))))))",
    R"(let borrowingClosure qualType(hasCanonicalType(hasDeclaration(cxxRecordDecl(isLambda(), hasParent(borrowsLocal))))))",
    R"(let borrowingClosure qualType(eachOf(borrowingClosure,
      hasCanonicalType(hasDeclaration(cxxRecordDecl(isLambda(), forEach(fieldDecl(hasType(borrowingClosure)))))))))",
};

// "closure" is a function given to `parallel`, and an `outer` expression names something that outlives its call.
constexpr const char* outer_names[] = {
    R"(let parallelCall callExpr(callee(functionDecl(hasAnyName("::twinrun::parallel::map", "::twinrun::parallel::reduce",
      "::twinrun::parallel::fold"))), usersCall))",
    R"(let outer expr(ignoringParenImpCasts(anyOf(cxxThisExpr(), declRefExpr(to(decl(anyOf(varDecl(), bindingDecl()),
      anyOf(varDecl(hasGlobalStorage()), unless(hasAncestor(functionDecl(equalsBoundNode("closure"))))))))))))",
};

constexpr const char* one_step_inside_an_outer[] = {
    R"(let aliasOfOuter varDecl(reference, anyOf(hasInitializer(outer),
      hasParent(declStmt(hasParent(cxxForRangeStmt(hasRangeInit(outer))))))))",
    R"(let outer expr(anyOf(outer, ignoringParenImpCasts(anyOf(
      declRefExpr(to(decl(anyOf(aliasOfOuter, bindingDecl(forDecomposition(aliasOfOuter)))))),
      memberExpr(hasObjectExpression(outer)),
      arraySubscriptExpr(hasBase(outer)),
      unaryOperator(hasOperatorName("*"), hasUnaryOperand(outer)),
      cxxOperatorCallExpr(callee(accessor), hasArgument(0, outer)),
      cxxMemberCallExpr(callee(accessor), on(outer)))))))",
};

constexpr const char* purity[] = {
    R"(let changed expr(outer).bind("writes"))",
    R"(let inserting cxxMethodDecl(hasName("operator[]"), ofClass(hasAnyName("::std::map", "::std::unordered_map"))))",
    R"(let changing cxxMethodDecl(unless(isConst()), unless(isStaticStorageClass()), anyOf(inserting, unless(accessor))))",
    R"(let rearranging namedDecl(isExpansionInSystemHeader(), hasAnyName("sort", "stable_sort", "partial_sort",
      "nth_element", "reverse", "rotate", "shuffle", "fill", "fill_n", "iota", "generate", "partition", "unique",
      "remove_if", "replace", "replace_if")))",
    // The library takes much by forwarding reference only to read it. Such a parameter refers to a type with no sugar.
    R"(let forwarded parmVarDecl(isExpansionInSystemHeader(), isInstantiated(), hasType(lValueReferenceType(pointee(
      qualType(anyOf(qualType(recordType()), qualType(builtinType()), qualType(enumType()), qualType(arrayType()),
        qualType(pointerType()))))))))",
    R"(let write expr(anyOf(
      binaryOperator(isAssignmentOperator(), hasLHS(changed)),
      unaryOperator(hasAnyOperatorName("++", "--"), hasUnaryOperand(changed)),
      cxxOperatorCallExpr(callee(changing), hasArgument(0, changed)),
      cxxMemberCallExpr(callee(changing), on(changed)),
      callExpr(callee(functionDecl(rearranging, unless(cxxMethodDecl()))), hasArgument(0, changed)),
      cxxOperatorCallExpr(hasArgument(0, declRefExpr(to(rearranging))), hasArgument(1, changed)),
      callExpr(unless(parallelCall), unless(callee(functionDecl(hasAnyName("::std::get", "::std::begin", "::std::end",
        "::std::data", "::std::as_const")))),
        forEachArgumentWithParam(changed, parmVarDecl(unless(forwarded), hasType(hasCanonicalType(
          lValueReferenceType(pointee(unless(isConstQualified())))))))))))",
    R"(let effect callExpr(unless(parallelCall), callee(functionDecl(anyOf(isExpansionInFileMatching("/include/twinrun/"),
      hasAnyName("::printf", "::fprintf", "::puts", "::putchar", "::fputs", "::fwrite", "::rand", "::random",
        "::drand48", "::time", "::clock", "steady_clock::now", "system_clock::now"))))).bind("effect"))",
    R"(let impure functionDecl(unless(isExpansionInSystemHeader()), functionDecl().bind("closure"),
      hasBody(forEachDescendant(expr(anyOf(effect, write))))))",
    R"(let impureCall cxxMethodDecl(callOperator, impure))",
    R"(let impureClosure qualType(hasCanonicalType(hasDeclaration(cxxRecordDecl(unless(library),
      eachOf(forEach(impureCall), forEach(functionTemplateDecl(forEach(impureCall)))))))))",
};

constexpr LintRule all_rules[] = {
    {"capture", "E3010",
     "a spawned task captures '{name}' as '{type}', which is not Send: capture a copy, make it const, or put it in a "
     "Mutex",
     R"(callExpr(spawn, forEachArgumentWithParam(expr(anyOf(hasType(unsendableClosure), erasesUnsendable,
       expr(hasType(erased), hasDescendant(declRefExpr(to(varDecl(hasInitializer(erasesUnsendable)))))))), anything())))"},
    {"argument", "E3010", "spawn is given a '{type}', which has a field that is not Send",
     R"(callExpr(spawn, forEachArgumentWithParam(expr(unless(hasType(hasCanonicalType(hasDeclaration(
       cxxRecordDecl(isLambda())))))).bind("argument"), parmVarDecl(hasType(qualType(unsendable).bind("type"))))))"},
    {"dangling", "E3011",
     "'{text}' can die before the task that refers to it: declare it outside the scope, or use Scope::make",
     R"(callExpr(spawnFromBody, forEachArgumentWithParam(expr(anyOf(holdsView, hasType(borrowingClosure))), anything())))"},
    {"element", "E3020", "a channel carries '{type}', which has a field that is not Send",
     R"(callExpr(callee(functionDecl(hasName("::twinrun::channel"),
       hasTemplateArgument(0, refersToType(qualType(unsendable).bind("type"))))), usersCall).bind("element"))"},
    {"static", "E3030",
     "a mutable static of type '{type}' is open to every task: make it const, or use Global, Lazy or Atomic",
     R"(varDecl(hasStaticStorageDuration(), usersVariable, unless(hasType(hasCanonicalType(anyOf(isConstQualified(),
       hasDeclaration(cxxRecordDecl(hasAnyName("::twinrun::Global", "::twinrun::Lazy"))))))),
       hasType(qualType(unshareable).bind("type"))).bind("static"))"},
    {"pointee", "E3030", "a static of type '{type}' opens mutable data to every task: point to const, or use Global",
     R"(varDecl(hasStaticStorageDuration(), usersVariable, hasType(qualType(isConstQualified(), hasCanonicalType(qualType(anyOf(
       pointsTo(unshareable), hasDeclaration(classTemplateSpecializationDecl(hasAnyName("::std::shared_ptr", "::std::unique_ptr"),
         hasTemplateArgument(0, refersToType(unshareable)))))))).bind("type"))).bind("pointee"))"},
    {"thread", "E3030", "a thread_local of type '{type}' does not follow a task from worker to worker: use TaskLocal",
     R"(varDecl(hasThreadStorageDuration(), usersVariable,
       hasType(qualType(unless(isConstQualified())).bind("type"))).bind("thread"))"},
    {"global", "E3031", "a Global or Lazy holds '{type}', which has a field that is not Send",
     R"(varDecl(hasType(hasCanonicalType(hasDeclaration(classTemplateSpecializationDecl(
       hasAnyName("::twinrun::Global", "::twinrun::Lazy"),
       hasTemplateArgument(0, refersToType(qualType(unsendable).bind("type"))))))), usersVariable).bind("global"))"},
    {"writes", "E3040",
     "a function given to parallel changes '{name}', which outlives the call: return a value instead",
     R"(callExpr(parallelCall, forEachArgumentWithParam(expr(anyOf(
       ignoringParenImpCasts(declRefExpr(to(impure))),
       hasType(impureClosure),
       hasType(hasCanonicalType(hasDeclaration(classTemplateSpecializationDecl(hasName("transform_view"),
         hasTemplateArgument(1, refersToType(impureClosure)))))))), anything())))"},
    // The matcher of the rule above finds these too.
    {"effect", "E3040", "a function given to parallel makes a call that has an effect: do that before or after", ""},
};

}  // namespace

std::span<const LintRule> rules() { return all_rules; }

std::vector<std::string> query_commands() {
  std::vector<std::string> commands = send_matchers();
  commands.insert(commands.end(), {"set bind-root false", "enable output print"});
  const auto add = [&](std::span<const char* const> more, int times = 1) {
    for (int time = 0; time < times; ++time) commands.insert(commands.end(), more.begin(), more.end());
  };
  add(definitions);
  add(locals);
  add(one_step_inside_a_local, path_length);
  add(views_of_locals);
  add(outer_names);
  add(one_step_inside_an_outer, path_length);
  add(purity);
  for (const LintRule& rule : all_rules) {
    if (!rule.matcher.empty()) commands.push_back(fmt::format("match {}", rule.matcher));
  }
  for (std::string& command : commands) std::ranges::replace(command, '\n', ' ');
  return commands;
}

}  // namespace twinrun::lint
