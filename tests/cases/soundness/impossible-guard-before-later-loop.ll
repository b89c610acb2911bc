; what: The exit value of a first loop makes the guard of a second loop impossible. Any count is true of the dead loop, but its contradictory facts must not reach live code.
; want: sound
; truth: %loop takes (11 - start) mod 256 backedges and the result is always 11; %dead is never entered. Tempting: keep the guard fact %reached >= 12 outside its branch, or treat two different counts for %dead as an error; (start=3) returns 11 after 8 backedges.

define i8 @then_nothing(i8 %start) {
entry:
  br label %loop

loop:
  %i = phi i8 [ %start, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i.next, 12
  br i1 %more, label %loop, label %exit

exit:
  %reached = phi i8 [ %i, %loop ]
  %beyond = icmp uge i8 %reached, 12
  br i1 %beyond, label %dead.pre, label %done

dead.pre:
  br label %dead

dead:
  %j = phi i8 [ %reached, %dead.pre ], [ %j.next, %dead ]
  %j.next = add i8 %j, -1
  %again = icmp ugt i8 %j, 12
  br i1 %again, label %dead, label %dead.exit

dead.exit:
  br label %done

done:
  ret i8 %reached
}
