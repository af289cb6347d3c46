"""What the report of a race says, and how a file suppresses it."""

import re

from faulty_programs import FaultyTest, executable, message_of, place_of

SOURCE = "memory.cpp"


class Reports(FaultyTest):
    def message(self, program: str) -> str:
        return message_of(self.explore(1, SOURCE, program))

    def test_it_names_the_variable_and_both_accesses(self) -> None:
        title, *accesses = re.split(r"\n(?! )", self.message("flag_before_data"))
        self.assertRegex(title, "a data race on `.*payload`")
        stacks = dict(access.removeprefix("earlier ").split(":", 1) for access in accesses)
        self.assertIn(place_of(SOURCE, "writes the payload"), stacks["write by thread 1"])
        self.assertIn(place_of(SOURCE, "reads the payload"), stacks["read by thread 2"])

    def test_it_shows_the_allocation_and_the_users_lines_in_place_of_the_librarys(self) -> None:
        message = self.message("shared_vector")
        self.assertIn(f"allocated at {place_of(SOURCE, 'allocates the vector')}", message)
        self.assertEqual(message.count(place_of(SOURCE, "grows the vector")), 2)
        self.assertNotIn("/include/", message)

    def test_it_says_whose_stack_and_which_access_was_a_free(self) -> None:
        self.assertIn("a local variable of main", self.message("counter_on_the_stack"))
        self.assertIn("free by thread", self.message("relaxed_reference_count"))

    def test_an_access_that_is_a_step_is_still_called_what_it_is(self) -> None:
        text = self.out(1, "explore", "--no-races", "--", executable(SOURCE), "use_after_free")
        self.assertIn(", freed)", text)
        self.assertNotIn("atomic read", text)

    def test_the_text_has_the_report_and_a_command_that_repeats_it(self) -> None:
        text = self.out(1, "explore", "--", executable(SOURCE), "flag_before_data")
        self.assertIn(place_of(SOURCE, "writes the payload"), text)
        self.assertIn("Reproduced: race", self.paste(1, text))


class Suppressions(FaultyTest):
    def flags(self, text: str) -> tuple[str, ...]:
        return ("--runs", "200", "--suppressions", self.write("known races.txt", text).name)

    def test_a_variable_a_function_or_a_file_can_be_named(self) -> None:
        for pattern in ("status_line", "copy_*_written", "/memory.cpp$"):
            with self.subTest(pattern):
                self.explore(0, SOURCE, "copy_while_written", *self.flags(f"race:{pattern}\n"))

    def test_other_races_are_still_reported(self) -> None:
        for pattern in ("payload", "^line", "status_lin?"):
            with self.subTest(pattern):
                found = self.explore(1, SOURCE, "copy_while_written", *self.flags(f"race:{pattern}\n"))
                self.assertEqual(found["verdict"], "race")

    def test_an_untidy_file_works_like_a_clean_one(self) -> None:
        for text in ("\ufeffrace:status_line\r\n", "# known\r\n\r\ndeadlock:any\r\n\trace :\tstatus_line "):
            with self.subTest(text):
                self.explore(0, SOURCE, "copy_while_written", *self.flags(text))

    def test_a_bad_line_is_an_error_with_its_number(self) -> None:
        for line in ("status_line", "race:", "rcae:status_line", "mutex"):
            with self.subTest(line):
                flags = self.flags(f"# known\n{line}\n")
                error = self.err(2, "explore", *flags, "--", executable(SOURCE), "copy_while_written")
                self.assertIn("known races.txt:2: a suppression has the form race:PATTERN", error)

    def test_a_missing_file_is_an_error(self) -> None:
        error = self.err(2, "explore", "--suppressions", "absent", "--", executable(SOURCE), "copy_while_written")
        self.assertIn("absent", error)
