#include "send_matchers.hpp"

#include <fmt/format.h>

namespace twinrun::lint {
namespace {

/// Matchers cannot recurse, so each round of definitions builds on the last and sees one level further into a type.
constexpr int type_depth = 8;

/// Defines `name`, which matches a class for which `trait` is specialised as true.
std::string define_trait(std::string_view name, std::string_view trait) {
  const std::string specialisation = fmt::format(R"(classTemplateSpecializationDecl(hasName("::twinrun::{}"),
    hasTemplateArgument(0, refersToType(hasDeclaration(decl(equalsBoundNode("candidate"))))),
    hasDirectBase(hasType(hasCanonicalType(hasDeclaration(
      classTemplateSpecializationDecl(hasTemplateArgument(1, equalsIntegralValue("1")))))))))",
                                                 trait);
  return fmt::format(R"(let {0} cxxRecordDecl(cxxRecordDecl().bind("candidate"), hasAncestor(translationUnitDecl(
    anyOf(has({1}), has(namespaceDecl(hasName("::twinrun"), has({1}))))))))",
                     name, specialisation);
}

constexpr const char* kinds_of_class[] = {
    R"(let ours cxxRecordDecl(isExpansionInFileMatching("/include/twinrun/")))",
    R"(let library cxxRecordDecl(anyOf(isExpansionInSystemHeader(), ours)))",
    R"(let handle cxxRecordDecl(hasAnyName("::twinrun::Task", "::twinrun::TaskLocal", "::twinrun::Sender",
      "::twinrun::Receiver")))",
    R"(let view classTemplateSpecializationDecl(hasAnyName("::std::shared_ptr", "::std::weak_ptr",
      "::std::reference_wrapper", "::std::span", "::std::_List_iterator", "::std::_Rb_tree_iterator")))",
    R"(let lockHolder cxxRecordDecl(hasAnyName("::twinrun::Guard", "::std::unique_lock", "::std::shared_lock",
      "::std::lock_guard", "::std::scoped_lock")))",
    R"(let bareLock cxxRecordDecl(hasAnyName("::twinrun::RawMutex", "::twinrun::RawRwLock", "::std::mutex",
      "::std::recursive_mutex", "::std::timed_mutex", "::std::shared_mutex")))",
    R"(let synchronised cxxRecordDecl(anyOf(bareLock, cxxRecordDecl(ours, unless(hasAnyName("Config", "TaskOptions",
      "TaskPanic", "Search", "Finding"))), hasAnyName("::std::atomic", "::std::atomic_flag", "::std::once_flag",
      "::std::condition_variable", "::std::counting_semaphore", "::std::latch", "::std::barrier",
      "::std::enable_shared_from_this"))))",
    R"(let keeper classTemplateSpecializationDecl(hasAnyName("::std::vector", "::std::unique_ptr", "::std::shared_ptr")))",
    // These take a pack of types, into which matchers cannot look, so their fields are judged.
    R"(let byFields cxxRecordDecl(anyOf(unless(library), hasAnyName("_Bind", "_Bind_result", "_Bind_front",
      "_Bind_back", "_Binder", "_Bound_arg_storage", "_Variadic_union"))))",
    R"(let immovable cxxRecordDecl(synchronised, unless(handle), unless(hasAnyName("TaskHandle", "Waker"))))",
    R"(let immovable cxxRecordDecl(anyOf(immovable, has(fieldDecl(hasType(hasCanonicalType(hasDeclaration(immovable))))))))",
    R"--(let callOperator cxxMethodDecl(hasOverloadedOperatorName("()")))--",
    R"(let unsendable qualType(unless(anything())))",
    R"(let unshareable qualType(unless(anything())))",
};

// A library's class is judged by its template arguments, since its pointers are its own business.
// Under `anyOf` and `unless`, a type matcher that is not wrapped in `qualType` silently matches nothing.
// `hasDirectBase` drops all bound nodes at the first base that does not match, unless two `unless` shield them from it.
constexpr const char* one_level_deeper[] = {
    R"(let unsendableClass cxxRecordDecl(anyOf(
      lockHolder,
      classTemplateSpecializationDecl(view, hasTemplateArgument(0, refersToType(unshareable))),
      classTemplateSpecializationDecl(hasName("__normal_iterator"),
        hasTemplateArgument(0, refersToType(pointsTo(unshareable)))),
      classTemplateSpecializationDecl(library, unless(anyOf(view, handle, hasName("__normal_iterator"))),
        hasAnyTemplateArgument(refersToType(unsendable))),
      cxxRecordDecl(hasName("::std::tuple"), isDerivedFrom(classTemplateSpecializationDecl(hasName("_Head_base"),
        hasTemplateArgument(1, refersToType(unsendable))))),
      cxxRecordDecl(hasName("::std::variant"), isDerivedFrom(cxxRecordDecl(has(fieldDecl(hasType(unsendable)))))),
      cxxRecordDecl(byFields, anyOf(has(fieldDecl(hasType(unsendable))),
        unless(unless(hasDirectBase(hasType(unsendable)))))),
      cxxRecordDecl(unless(library), neverSend)),
      unless(trustedSend), unless(trustedShared)))",
    R"(let unsendable qualType(hasCanonicalType(qualType(anyOf(
      qualType(pointerType(unless(pointee(qualType(anyOf(asString("const char"), qualType(functionType()))))))),
      qualType(referenceType(pointee(unshareable))),
      qualType(arrayType(hasElementType(unsendable))),
      qualType(recordType(hasDeclaration(unsendableClass))))))))",
    // Which fields a bare lock guards cannot be seen, so a class that has one is believed.
    R"(let unguardedClass cxxRecordDecl(anyOf(
      classTemplateSpecializationDecl(hasName("::std::array"), hasTemplateArgument(0, refersToType(unshareable))),
      cxxRecordDecl(library, unless(synchronised), unless(hasName("::std::array")),
        unless(classTemplateSpecializationDecl(keeper, hasTemplateArgument(0, refersToType(qualType(
          unless(isConstQualified()), unless(unshareable), hasDeclaration(immovable))))))),
      cxxRecordDecl(isLambda(), has(fieldDecl()), hasMethod(cxxMethodDecl(callOperator, unless(isConst())))),
      cxxRecordDecl(unless(library), unless(isLambda()), unless(has(fieldDecl(hasType(bareLock)))),
        anyOf(has(fieldDecl(hasType(unshareable))), unless(unless(hasDirectBase(hasType(unshareable))))))),
      unless(trustedShared)))",
    R"(let unshareable qualType(hasCanonicalType(qualType(anyOf(
      qualType(unless(isConstQualified()), unless(qualType(functionType())), unless(qualType(referenceType())), anyOf(
        qualType(arrayType(hasElementType(unshareable))),
        qualType(recordType(hasDeclaration(unguardedClass))),
        qualType(unless(qualType(arrayType())), unless(qualType(recordType()))))),
      unsendable)))))",
};

}  // namespace

std::vector<std::string> send_matchers() {
  std::vector<std::string> commands = {define_trait("trustedSend", "TrustedSend"),
                                       define_trait("trustedShared", "TrustedShared"),
                                       define_trait("neverSend", "NeverSend")};
  commands.insert(commands.end(), std::begin(kinds_of_class), std::end(kinds_of_class));
  for (int level = 0; level < type_depth; ++level) {
    commands.insert(commands.end(), std::begin(one_level_deeper), std::end(one_level_deeper));
  }
  return commands;
}

}  // namespace twinrun::lint
