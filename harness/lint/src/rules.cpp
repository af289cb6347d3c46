#include "rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "send_matchers.hpp"

namespace twinrun::lint {
namespace {

constexpr const char* definitions[] = {
    R"(let usersCall callExpr(unless(isExpansionInSystemHeader()),
      unless(isExpansionInFileMatching("/include/twinrun/"))))",
    R"(let usersVariable varDecl(isDefinition(), unless(isImplicit()), unless(isExpansionInSystemHeader()),
      unless(isExpansionInFileMatching("/include/twinrun/"))))",
    R"(let spawn cxxMemberCallExpr(callee(cxxMethodDecl(hasName("::twinrun::Scope::spawn"))), usersCall))",
    // A captured `this` is a pointer in the closure, but means a reference.
    R"(let shareableThis fieldDecl(hasType(pointsTo(cxxRecordDecl().bind("self"))),
      hasAncestor(cxxMethodDecl(ofClass(equalsBoundNode("self")))), unless(hasType(pointsTo(unshareable)))))",

    R"(let join memberExpr(member(hasAnyName("join", "join_or"))))",
    R"(let joinedAtOnce expr(hasParent(expr(hasParent(expr(anyOf(join, hasParent(expr(anyOf(join, hasParent(join)))))))))))",
    // "body" is the function that was given the Scope: all its locals die before the scope waits for its children.
    R"(let spawnFromBody cxxMemberCallExpr(spawn, unless(joinedAtOnce),
      on(declRefExpr(to(parmVarDecl(hasDeclContext(functionDecl().bind("body"))))))))",
    R"(let bodyObject varDecl(hasLocalStorage(), unless(hasType(hasCanonicalType(referenceType()))),
      hasAncestor(functionDecl(equalsBoundNode("body")))))",
    R"(let bodyLocal declRefExpr(to(decl(anyOf(bodyObject, bindingDecl(forDecomposition(bodyObject)))))))",
    R"(let partOfLocal expr(ignoringParenImpCasts(anyOf(bodyLocal,
      memberExpr(unless(isArrow()), hasObjectExpression(ignoringParenImpCasts(bodyLocal)))))))",
    R"(let aliasOfLocal varDecl(hasType(hasCanonicalType(referenceType())), hasInitializer(partOfLocal)))",
    R"(let dying expr(anyOf(partOfLocal, ignoringParenImpCasts(declRefExpr(to(aliasOfLocal))))))",
    R"(let borrower cxxRecordDecl(hasAnyName("::std::span", "::std::basic_string_view")))",
    R"(let dyingOwner expr(dying, unless(hasType(hasCanonicalType(anyOf(qualType(pointerType()), hasDeclaration(borrower)))))))",
    R"(let viewOfLocal expr(anyOf(
      callExpr(callee(functionDecl(hasAnyName("::std::ref", "::std::cref"))), hasArgument(0, dying.bind("dangling"))),
      cxxConstructExpr(hasType(hasCanonicalType(hasDeclaration(borrower))), hasArgument(0, dyingOwner.bind("dangling"))),
      cxxMemberCallExpr(callee(cxxConversionDecl()), hasType(hasCanonicalType(hasDeclaration(borrower))),
        on(dyingOwner.bind("dangling"))))))",
    R"(let holdsView expr(hasType(hasCanonicalType(hasDeclaration(cxxRecordDecl(anyOf(borrower,
      hasName("::std::reference_wrapper")))))), anyOf(viewOfLocal, hasDescendant(viewOfLocal))))",
    // A capture by reference is the bare variable, where one by value is a copy of it.
    R"(let borrowsLocal lambdaExpr(eachOf(
      forEach(declRefExpr(dying).bind("dangling")),
      forEachLambdaCapture(capturesVar(varDecl(isInitCapture(), anyOf(
        varDecl(hasType(hasCanonicalType(referenceType())), hasInitializer(dying.bind("dangling"))),
        hasInitializer(holdsView))))))))",

    // "closure" is a function given to `parallel`, and an `outer` expression names something that outlives its call.
    R"(let parallelCall callExpr(callee(functionDecl(hasAnyName("::twinrun::parallel::map", "::twinrun::parallel::reduce",
      "::twinrun::parallel::fold"))), usersCall))",
    R"(let accessor cxxMethodDecl(hasAnyName("operator[]", "operator*", "operator->", "at", "front", "back", "data",
      "begin", "end", "rbegin", "rend", "find", "lower_bound", "upper_bound", "value", "get", "top")))",
    R"(let outer expr(ignoringParenImpCasts(anyOf(cxxThisExpr(), declRefExpr(to(decl(anyOf(varDecl(), bindingDecl()),
      anyOf(varDecl(hasGlobalStorage()), unless(hasAncestor(functionDecl(equalsBoundNode("closure"))))))))))))",
};

constexpr int path_length = 4;
constexpr const char* one_step_further = R"(let outer expr(anyOf(outer, ignoringParenImpCasts(anyOf(
  memberExpr(hasObjectExpression(outer)),
  arraySubscriptExpr(hasBase(outer)),
  unaryOperator(hasOperatorName("*"), hasUnaryOperand(outer)),
  cxxOperatorCallExpr(callee(accessor), hasArgument(0, outer)),
  cxxMemberCallExpr(callee(accessor), on(outer)))))))";

constexpr const char* purity[] = {
    R"(let changed expr(outer).bind("writes"))",
    R"(let changing cxxMethodDecl(unless(isConst()), unless(isStaticStorageClass()), unless(accessor)))",
    R"(let write expr(anyOf(
      binaryOperator(isAssignmentOperator(), hasLHS(changed)),
      unaryOperator(hasAnyOperatorName("++", "--"), hasUnaryOperand(changed)),
      cxxOperatorCallExpr(callee(changing), hasArgument(0, changed)),
      cxxMemberCallExpr(callee(changing), on(changed)),
      callExpr(unless(parallelCall), unless(callee(functionDecl(hasAnyName("::std::get", "::std::begin", "::std::end",
        "::std::data", "::std::as_const")))),
        forEachArgumentWithParam(changed, parmVarDecl(hasType(hasCanonicalType(
          lValueReferenceType(pointee(unless(isConstQualified())))))))))))",
    R"(let effect callExpr(unless(parallelCall), callee(functionDecl(anyOf(isExpansionInFileMatching("/include/twinrun/"),
      hasAnyName("::printf", "::fprintf", "::puts", "::putchar", "::fputs", "::fwrite", "::rand", "::random",
        "::drand48", "::time", "::clock", "steady_clock::now", "system_clock::now"))))).bind("effect"))",
    R"(let impure functionDecl(unless(isExpansionInSystemHeader()), functionDecl().bind("closure"),
      hasBody(forEachDescendant(expr(anyOf(effect, write))))))",
    R"(let impureCall cxxMethodDecl(callOperator, impure))",
};

constexpr Rule all_rules[] = {
    {"capture", "E3010",
     "a spawned task captures '{name}' as '{type}', which is not Send: capture a copy, make it const, or put it in a "
     "Mutex",
     R"(callExpr(spawn, forEachArgumentWithParam(hasType(hasCanonicalType(hasDeclaration(cxxRecordDecl(isLambda(),
       forEach(fieldDecl(hasType(qualType(unsendable).bind("type")), unless(shareableThis)).bind("capture")))))),
       anything())))"},
    {"argument", "E3010", "spawn is given a '{type}', which has a field that is not Send",
     R"(callExpr(spawn, forEachArgumentWithParam(expr(unless(hasType(hasCanonicalType(hasDeclaration(
       cxxRecordDecl(isLambda())))))).bind("argument"), parmVarDecl(hasType(qualType(unsendable).bind("type"))))))"},
    {"dangling", "E3011",
     "'{text}' can die before the task that refers to it: declare it outside the scope, or use Scope::make",
     R"(callExpr(spawnFromBody, forEachArgumentWithParam(expr(anyOf(holdsView,
       hasType(hasCanonicalType(hasDeclaration(cxxRecordDecl(isLambda(), hasParent(borrowsLocal))))))), anything())))"},
    {"element", "E3020", "a channel carries '{type}', which has a field that is not Send",
     R"(callExpr(callee(functionDecl(hasName("::twinrun::channel"),
       hasTemplateArgument(0, refersToType(qualType(unsendable).bind("type"))))), usersCall).bind("element"))"},
    {"static", "E3030",
     "a mutable static of type '{type}' is open to every task: make it const, or use Global, Lazy or Atomic",
     R"(varDecl(hasStaticStorageDuration(), usersVariable, unless(hasType(hasCanonicalType(anyOf(isConstQualified(),
       hasDeclaration(cxxRecordDecl(hasAnyName("::twinrun::Global", "::twinrun::Lazy"))))))),
       hasType(qualType(unshareable).bind("type"))).bind("static"))"},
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
       hasType(hasCanonicalType(hasDeclaration(cxxRecordDecl(unless(library),
         eachOf(forEach(impureCall), forEach(functionTemplateDecl(forEach(impureCall)))))))))), anything())))"},
    // The matcher of the rule above finds these too.
    {"effect", "E3040", "a function given to parallel makes a call that has an effect: do that before or after", ""},
};

}  // namespace

std::span<const Rule> rules() { return all_rules; }

std::vector<std::string> query_commands() {
  std::vector<std::string> commands = send_matchers();
  commands.insert(commands.end(), {"set bind-root false", "enable output print"});
  commands.insert(commands.end(), std::begin(definitions), std::end(definitions));
  commands.insert(commands.end(), path_length, one_step_further);
  commands.insert(commands.end(), std::begin(purity), std::end(purity));
  for (const Rule& rule : all_rules) {
    if (!rule.matcher.empty()) commands.push_back(fmt::format("match {}", rule.matcher));
  }
  for (std::string& command : commands) std::ranges::replace(command, '\n', ' ');
  return commands;
}

}  // namespace twinrun::lint
