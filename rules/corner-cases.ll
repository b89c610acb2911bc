; Small loops at the edge of what a rule may conclude, for `backedge rules check` to run and vary like those of
; examples.ll. A line of three dashes begins a new module.
; ---
; Each path adds the same step, with a flag of its own.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %latch ]
  %side = call i1 @any.i1()
  br i1 %side, label %left, label %right
left:
  %one = add nuw i3 %i, 2
  br label %latch
right:
  %other = add nuw i3 %i, 2
  br label %latch
latch:
  %next = phi i3 [ %one, %left ], [ %other, %right ]
  %stay = icmp ult i3 %next, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; Each path has a copy of the test.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %latch ]
  %side = call i1 @any.i1()
  br i1 %side, label %left, label %right
left:
  %one = icmp ult i3 %i, %b
  br i1 %one, label %latch, label %exit
right:
  %other = icmp ult i3 %i, %b
  br i1 %other, label %latch, label %exit
latch:
  %next = add i3 %i, 1
  br label %loop
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; A limit is loaded again through a pointer that is loaded again, and the store goes elsewhere.
define void @f(ptr %p, ptr noalias %q) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  store i8 %i, ptr %q
  %next = add i8 %i, 1
  %field = load ptr, ptr %p
  %limit = load i8, ptr %field
  %stay = icmp ult i8 %next, %limit
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; The limit is loaded through a pointer that moves.
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr i8, ptr %p, i8 %i
  %limit = load i8, ptr %slot
  %next = add i8 %i, 1
  %stay = icmp ult i8 %i, %limit
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A counter in memory is stepped in an inner loop.
define void @f(ptr %p, ptr %q, i8 range(i8 0, 9) %b) {
entry:
  br label %loop
loop:
  %seen = load i8, ptr %p
  %stay = icmp ult i8 %seen, %b
  br i1 %stay, label %body, label %exit
body:
  %i = load i8, ptr %p
  %next = add i8 %i, 1
  store i8 %next, ptr %p
  %again = call i1 @any.i1()
  br i1 %again, label %body, label %loop
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; A counter in memory is tested, and then read once more to be stepped.
define void @f(ptr %p, ptr %q, i8 range(i8 0, 9) %b) {
entry:
  store i8 0, ptr %p
  br label %loop
loop:
  %seen = load i8, ptr %p
  %stay = icmp ult i8 %seen, %b
  br i1 %stay, label %body, label %exit
body:
  %i = load i8, ptr %p
  %next = add i8 %i, 1
  store i8 %next, ptr %p
  br label %loop
exit:
  store i8 0, ptr %q
  ret void
}
; ---
; The outer loop tests what the inner one leaves, and a later loop goes on from there.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  %j = phi i3 [ %i, %loop ], [ %j.next, %inner ]
  %k = phi i3 [ 0, %loop ], [ %k.next, %inner ]
  %j.next = add i3 %j, 1
  %k.next = add i3 %k, 1
  %more = icmp ne i3 %k, %a
  br i1 %more, label %inner, label %latch
latch:
  %next = add i3 %i, 1
  %stay = icmp ne i3 %j, %b
  br i1 %stay, label %loop, label %last
last:
  %m = phi i3 [ %i, %latch ], [ %m.next, %last ]
  %m.next = add i3 %m, -1
  %rest = icmp ne i3 %m, 0
  br i1 %rest, label %last, label %exit
exit:
  ret void
}
; ---
; Both sides of an inclusive test move, and neither may wrap.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %i.next, %loop ]
  %j = phi i3 [ %b, %entry ], [ %j.next, %loop ]
  %i.next = add nsw i3 %i, 2
  %j.next = add nsw i3 %j, -1
  %stay = icmp sle i3 %i, %j
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A counter that may not wrap falls to an inclusive limit.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %next = sub nuw i3 %i, 1
  %stay = icmp ule i3 %b, %i
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A counter that may not wrap rises to an inclusive limit.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %next = add nsw i3 %i, 1
  %stay = icmp sle i3 %i, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; An array is indexed from its end, by a narrow counter.
define void @f(i3 %a) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %index = sext i3 %i to i64
  %back = sub i64 3, %index
  %item = getelementptr i8, ptr @array, i64 %back
  store i8 0, ptr %item
  %next = add i3 %i, -1
  %stay = call i1 @any.i1()
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
@array = global [5 x i8] zeroinitializer
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; A wide counter indexes an array after the test.
define void @f(i64 range(i64 -2, 6) %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %a, %entry ], [ %next, %body ]
  %stay = call i1 @any.i1()
  br i1 %stay, label %body, label %exit
body:
  %item = getelementptr i8, ptr @array, i64 %i
  store i8 0, ptr %item
  %next = add i64 %i, -1
  br label %loop
exit:
  ret void
}
@array = global [3 x i8] zeroinitializer
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; A signed counter is extended in the rounds in which it is a natural number.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %latch ]
  %natural = icmp sge i3 %i, 0
  br i1 %natural, label %use, label %latch
use:
  %wide = zext i3 %i to i5
  br label %latch
latch:
  %next = add nsw i3 %i, 1
  %stay = icmp ne i3 %next, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; The same, where a flag says so.
define void @f(i3 %a, i5 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %latch ]
  %side = call i1 @any.i1()
  br i1 %side, label %use, label %latch
use:
  %wide = zext nneg i3 %i to i5
  %stay = icmp ne i5 %wide, %b
  br i1 %stay, label %latch, label %exit
latch:
  %next = add nsw i3 %i, 1
  br label %loop
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; The last step is poison, and another exit is taken before it is tested.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %body ]
  %goes = call i1 @any.i1()
  br i1 %goes, label %body, label %exit
body:
  %next = add nuw i3 %i, 2
  %stay = icmp ule i3 %i, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; Tests of two widths are joined, the second only if the first holds.
define void @f(i3 %a, i2 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ 0, %entry ], [ %i.next, %loop ]
  %j = phi i2 [ 0, %entry ], [ %j.next, %loop ]
  %i.next = add i3 %i, 1
  %j.next = add i2 %j, 1
  %first = icmp ult i3 %i, %a
  %second = icmp ne i2 %j, %b
  %stay = select i1 %first, i1 %second, i1 false
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; The same, where both are always made and the narrow one comes first.
define void @f(i2 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %i.next, %loop ]
  %j = phi i3 [ 0, %entry ], [ %j.next, %loop ]
  %i.next = add i2 %i, 1
  %j.next = add i3 %j, 1
  %first = icmp ult i2 %i, %a
  %second = icmp ne i3 %j, %b
  %stay = and i1 %first, %second
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; One phi is a round behind a counter, and another would be but for its start.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ 1, %entry ], [ %next, %loop ]
  %behind = phi i3 [ 0, %entry ], [ %i, %loop ]
  %lagging = phi i3 [ %a, %entry ], [ %i, %loop ]
  %next = add i3 %i, 1
  %stay = icmp ne i3 %behind, %b
  br i1 %stay, label %loop, label %exit
exit:
  %sum = add i3 %lagging, %behind
  ret void
}
; ---
; A phi picks the lesser of two limits, one of which is frozen.
define void @f(i3 noundef %a, i3 %b) {
entry:
  %fixed = freeze i3 %a
  %less = icmp ult i3 %fixed, %b
  br i1 %less, label %first, label %join
first:
  br label %join
join:
  %limit = phi i3 [ %fixed, %first ], [ %b, %entry ]
  br label %loop
loop:
  %i = phi i3 [ 0, %join ], [ %next, %loop ]
  %next = add i3 %i, 1
  %stay = icmp ult i3 %i, %limit
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; Two latches step the counter, each in its own way.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %one, %left ], [ %other, %right ]
  %stay = icmp slt i3 %i, %b
  br i1 %stay, label %body, label %exit
body:
  %side = call i1 @any.i1()
  br i1 %side, label %left, label %right
left:
  %one = add nsw i3 %i, 1
  br label %loop
right:
  %other = add nsw i3 %i, 2
  br label %loop
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; A step that varies is tested after it is taken, and the order holds on entry.
define void @f(i3 %a, i3 %b) {
entry:
  %enters = icmp ult i3 %a, %b
  br i1 %enters, label %loop, label %exit
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %side = call i1 @any.i1()
  %step = select i1 %side, i3 1, i3 2
  %next = add nuw i3 %i, %step
  %stay = icmp ult i3 %next, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; The step is 1 in every round that goes on.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %stay = icmp ne i3 %i, %b
  %step = zext i1 %stay to i3
  %next = add i3 %i, %step
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; The rounds are a multiple of three, unless their number wraps.
define void @f(i4 range(i4 0, 6) %a) {
entry:
  %rounds = mul nuw i4 %a, 3
  br label %loop
loop:
  %i = phi i4 [ 0, %entry ], [ %next, %loop ]
  %next = add i4 %i, 1
  %stay = icmp ne i4 %next, %rounds
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A binary search.
define void @f(i4 %a, i4 %b) {
entry:
  br label %loop
loop:
  %low = phi i4 [ %a, %entry ], [ %low.next, %body ]
  %high = phi i4 [ %b, %entry ], [ %high.next, %body ]
  %stay = icmp ult i4 %low, %high
  br i1 %stay, label %body, label %exit
body:
  %span = sub i4 %high, %low
  %half = lshr i4 %span, 1
  %middle = add i4 %low, %half
  %above = add i4 %middle, 1
  %side = call i1 @any.i1()
  %low.next = select i1 %side, i4 %above, i4 %low
  %high.next = select i1 %side, i4 %high, i4 %middle
  br label %loop
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; An inner loop moves the counter of the outer one forwards.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %latch ]
  %stay = icmp ult i3 %i, %b
  br i1 %stay, label %inner, label %exit
inner:
  %j = phi i3 [ %i, %loop ], [ %j.next, %inner ]
  %side = call i1 @any.i1()
  %step = zext i1 %side to i3
  %j.next = add nuw i3 %j, %step
  br i1 %side, label %inner, label %latch
latch:
  %next = add nuw i3 %j, 1
  %in = icmp ne i3 %next, 0
  br i1 %in, label %loop, label %exit
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; A flag is set after the first round.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ 2, %loop ]
  %stay = icmp ne i3 %i, 2
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A value is shifted by its sign until it meets a limit, which it must.
define void @f(i3 %a, i3 %b, i3 range(i3 1, 3) %c) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %next = ashr i3 %i, %c
  %stay = icmp ne i3 %i, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A value is divided until it is at most a constant.
define void @f(i4 %a) {
entry:
  br label %loop
loop:
  %i = phi i4 [ %a, %entry ], [ %next, %loop ]
  %next = sdiv i4 %i, 2
  %stay = icmp sgt i4 %next, 1
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A rotated loop with a long stride, behind its guard.
define void @f(i4 %a, i4 %b) {
entry:
  %enters = icmp slt i4 %a, %b
  br i1 %enters, label %loop, label %exit
loop:
  %i = phi i4 [ %a, %entry ], [ %next, %loop ]
  %next = add nsw i4 %i, 3
  %stay = icmp slt i4 %next, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A long stride without a flag has just enough room below the top of its type.
define void @f(i4 %a, i4 range(i4 0, -2) %b) {
entry:
  br label %loop
loop:
  %i = phi i4 [ %a, %entry ], [ %next, %loop ]
  %next = add i4 %i, 3
  %stay = icmp ult i4 %i, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A falling counter with a stride of two must meet its limit.
define void @f(i3 %a, i3 %b) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %next = add i3 %i, -2
  %stay = icmp ne i3 %next, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A counter runs away from its limit, and wraps to the far side of it.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %next = add i3 %i, 1
  %stay = icmp ugt i3 %i, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; The same with a longer stride, for which the limit leaves room.
define void @f(i4 %a, i4 range(i4 -5, 0) %b) {
entry:
  br label %loop
loop:
  %i = phi i4 [ %a, %entry ], [ %next, %loop ]
  %next = add i4 %i, -3
  %stay = icmp slt i4 %i, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; The same, where the counter is known to start beyond the limit.
define void @f(i3 range(i3 3, 0) %a, i3 range(i3 0, 3) %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %next = add i3 %i, 1
  %stay = icmp ugt i3 %i, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; The loop goes on only while its counter is at one value.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %next = add i3 %i, 2
  %stay = icmp eq i3 %i, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A counter that may not wrap falls by a stride that is given at run time.
define void @f(i3 %a, i3 %b, i3 noundef %c) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %next = sub nuw i3 %i, %c
  %stay = icmp ne i3 %next, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; The test is a constant that leaves.
define void @f(i3 %a) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %next = add i3 %i, 1
  br i1 false, label %loop, label %exit
exit:
  ret void
}
; ---
; The test is a constant that stays.
define void @f(i3 %a) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %next = add i3 %i, 1
  br i1 true, label %loop, label %exit
exit:
  ret void
}
; ---
; The test fails in the first round, whatever the step is.
define void @f(i3 range(i3 0, 2) %a) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %next = mul i3 %i, %i
  %stay = icmp ugt i3 %i, 2
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; Only a flag bounds a value that doubles.
define void @f(i4 range(i4 1, 3) %a) {
entry:
  br label %loop
loop:
  %i = phi i4 [ %a, %entry ], [ %next, %loop ]
  %next = shl nuw i4 %i, 1
  %last = and i4 %next, 3
  %any = call i4 @any.i4()
  %stay = icmp ne i4 %last, %any
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
declare i4 @any.i4() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; An inclusive limit must be passed, by a stride that is a power of two.
define void @f(i3 %a, i3 %b) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %next = add i3 %i, 2
  %stay = icmp ule i3 %i, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A value triples, and is tested after its step.
define void @f(i6 range(i6 0, 11) %b) {
entry:
  br label %loop
loop:
  %i = phi i6 [ 1, %entry ], [ %next, %loop ]
  %next = mul i6 %i, 3
  %stay = icmp ult i6 %next, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A signed number is shifted until it is not positive.
define void @f(i4 %a) {
entry:
  br label %loop
loop:
  %i = phi i4 [ %a, %entry ], [ %next, %loop ]
  %next = ashr i4 %i, 1
  %stay = icmp sgt i4 %i, 0
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; The second test is made only if the first fails.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ 0, %entry ], [ %next, %loop ]
  %next = add i3 %i, 1
  %done = icmp eq i3 %i, %a
  %more = icmp ult i3 %i, %b
  %stay = select i1 %done, i1 false, i1 %more
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; The loop leaves on a condition that it is given, unless it stays on another.
define void @f(i3 %a, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i3 [ 0, %entry ], [ %next, %loop ]
  %next = add i3 %i, 1
  %more = icmp ult i3 %i, %a
  %stay = select i1 %c, i1 false, i1 %more
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; The test never changes.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ 0, %entry ], [ %next, %loop ]
  %next = add i3 %i, 1
  %stay = icmp ult i3 %a, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A counter is reduced by a divisor that it stays below.
define void @f(i3 range(i3 0, 3) %a, i3 range(i3 3, 0) %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ 0, %entry ], [ %next, %loop ]
  %next = add i3 %i, 1
  %rest = urem i3 %i, %b
  %stay = icmp ne i3 %i, %a
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A float is counted.
define void @f(float %a) {
entry:
  br label %loop
loop:
  %i = phi float [ %a, %entry ], [ %next, %loop ]
  %next = fadd float %i, 1.5
  %stay = fcmp olt float %i, 9.0
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A phi joins two tests, of which the second is made only if the first holds.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ 0, %entry ], [ %next, %latch ]
  %first = icmp ult i3 %i, %a
  br i1 %first, label %more, label %latch
more:
  %second = icmp ne i3 %i, %b
  br label %latch
latch:
  %stay = phi i1 [ false, %loop ], [ %second, %more ]
  %next = add i3 %i, 1
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A narrow counter falls, and may wrap before it passes a wide limit.
define void @f(i3 %a, i5 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %next, %loop ]
  %next = add i3 %i, -1
  %wide = zext i3 %i to i5
  %stay = icmp sgt i5 %wide, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A counter goes on until its remainder is a given one.
define void @f(i4 %a, i4 range(i4 0, 2) %b) {
entry:
  br label %loop
loop:
  %i = phi i4 [ %a, %entry ], [ %next, %loop ]
  %next = add i4 %i, 1
  %rest = urem i4 %i, 4
  %stay = icmp ne i4 %rest, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A stride that is given at run time is even, and small enough for the limit.
define void @f(i4 %a, i4 range(i4 0, 8) %b, i4 noundef range(i4 1, 3) %c) {
entry:
  %step = shl i4 %c, 1
  br label %loop
loop:
  %i = phi i4 [ %a, %entry ], [ %next, %loop ]
  %next = add i4 %i, %step
  %stay = icmp ult i4 %i, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A quotient of a counter that may not wrap is tested.
define void @f(i4 %a, i4 %b) {
entry:
  br label %loop
loop:
  %i = phi i4 [ %a, %entry ], [ %next, %loop ]
  %next = add nuw i4 %i, 2
  %half = udiv i4 %next, 2
  %stay = icmp ne i4 %half, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A step that varies is tested against an inclusive limit, one ahead.
define void @f(i4 range(i4 0, 6) %a, i4 range(i4 0, 6) %b) {
entry:
  br label %loop
loop:
  %i = phi i4 [ %a, %entry ], [ %next, %loop ]
  %side = call i1 @any.i1()
  %step = select i1 %side, i4 1, i4 2
  %next = add nsw i4 %i, %step
  %behind = add nsw i4 %i, -1
  %stay = icmp slt i4 %behind, %b
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; A stride that is given at run time leads to an inclusive limit, unless another exit is taken.
define void @f(i3 %a, i3 %b, i3 noundef range(i3 1, 3) %c) {
entry:
  br label %loop
loop:
  %i = phi i3 [ 0, %entry ], [ %next, %body ]
  %k = phi i3 [ 0, %entry ], [ %k.next, %body ]
  %stay = icmp ule i3 %i, %b
  br i1 %stay, label %body, label %exit
body:
  %next = add nuw i3 %i, %c
  %k.next = add i3 %k, 1
  %more = icmp ne i3 %k, %a
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; ---
; One side gains on the other, which moves the same way.
define void @f(i3 %a, i3 %b) {
entry:
  br label %loop
loop:
  %i = phi i3 [ %a, %entry ], [ %i.next, %loop ]
  %j = phi i3 [ %b, %entry ], [ %j.next, %loop ]
  %i.next = add nuw i3 %i, 2
  %j.next = add nuw i3 %j, 1
  %stay = icmp ult i3 %i, %j
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; Both sides move towards each other by long strides, and neither may wrap.
define void @f(i2 %a, i2 %b) {
entry:
  br label %loop
loop:
  %i = phi i2 [ %a, %entry ], [ %i.next, %loop ]
  %j = phi i2 [ %b, %entry ], [ %j.next, %loop ]
  %i.next = add nuw i2 %i, 2
  %j.next = sub nuw i2 %j, 1
  %stay = icmp ult i2 %i, %j
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A cycle with two entries goes through an inner loop more than once in a round.
define void @f(i2 %a, i2 %b) {
entry:
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %next, %latch ]
  %stay = icmp ne i2 %i, %a
  br i1 %stay, label %fork, label %exit
fork:
  %side = call i1 @any.i1()
  br i1 %side, label %before, label %again
again:
  br label %before
before:
  br label %inner
inner:
  %j = phi i2 [ 0, %before ], [ %j.next, %inner ]
  %j.next = add i2 %j, 1
  %more = icmp ne i2 %j, %b
  br i1 %more, label %inner, label %after
after:
  %repeats = call i1 @any.i1()
  br i1 %repeats, label %again, label %latch
latch:
  %next = add i2 %i, 1
  br label %loop
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; A counter with a long stride indexes an array in only some rounds.
target datalayout = "e-p:16:16"
define void @f(ptr %p, i16 range(i16 -9, 9) %a, i16 range(i16 -3, 9) %b) {
entry:
  br label %loop
loop:
  %i = phi i16 [ %a, %entry ], [ %next, %latch ]
  %stay = icmp ult i16 %i, %b
  br i1 %stay, label %body, label %exit
body:
  %side = call i1 @any.i1()
  br i1 %side, label %use, label %latch
use:
  %item = getelementptr inbounds nuw [4 x i8], ptr %p, i16 %i
  store i8 0, ptr %item
  br label %latch
latch:
  %next = add i16 %i, 3
  br label %loop
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
; ---
; Operations that leave a value as it is.
define void @f(i4 %a) {
entry:
  %same = and i4 %a, %a
  br label %loop
loop:
  %i = phi i4 [ 0, %entry ], [ %next, %loop ]
  %next = add i4 %i, 1
  %stay = icmp ne i4 %i, %same
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A counter in memory is also read in some rounds only.
define void @f(ptr %p, i3 %b) {
entry:
  br label %loop
loop:
  %k = phi i3 [ 0, %entry ], [ %k.next, %latch ]
  %looks = icmp eq i3 %k, %b
  br i1 %looks, label %look, label %latch
look:
  %seen = load i8, ptr %p
  %wide = zext i3 %k to i8
  %sum = add i8 %seen, %wide
  br label %latch
latch:
  %i = load i8, ptr %p
  %next = add i8 %i, 1
  store i8 %next, ptr %p
  %k.next = add i3 %k, 1
  %stay = icmp ne i3 %k, 3
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
; ---
; A cycle with two entries goes through an inner loop before the test of the outer one.
define void @f(i2 %a, i2 %b) {
entry:
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %next, %latch ]
  %side = call i1 @any.i1()
  br i1 %side, label %before, label %again
again:
  br label %before
before:
  br label %inner
inner:
  %j = phi i2 [ 0, %before ], [ %j.next, %inner ]
  %j.next = add i2 %j, 1
  %more = icmp ne i2 %j, %b
  br i1 %more, label %inner, label %after
after:
  %repeats = call i1 @any.i1()
  br i1 %repeats, label %again, label %latch
latch:
  %next = add i2 %i, 1
  %stay = icmp ne i2 %i, %a
  br i1 %stay, label %loop, label %exit
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
