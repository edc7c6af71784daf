; The CRC-32C of "123456789" in pieces of each size, a carry-less square, and an AES round on zeros.
; RUN: -O0 -march=x86-64-v2 --run
; CHECK: e3069283 e3069283 55 6363636363636363

@format = private constant [19 x i8] c"%x %llx %llx %llx\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @llvm.x86.sse42.crc32.32.8(i32, i8)
declare i32 @llvm.x86.sse42.crc32.32.16(i32, i16)
declare i32 @llvm.x86.sse42.crc32.32.32(i32, i32)
declare i64 @llvm.x86.sse42.crc32.64.64(i64, i64)
declare <2 x i64> @llvm.x86.pclmulqdq(<2 x i64>, <2 x i64>, i8)
declare <2 x i64> @llvm.x86.aesni.aesenc(<2 x i64>, <2 x i64>)

define i32 @main() {
  %four = call i32 @llvm.x86.sse42.crc32.32.32(i32 -1, i32 u0x34333231)
  %six = call i32 @llvm.x86.sse42.crc32.32.16(i32 %four, i16 u0x3635)
  %eight = call i32 @llvm.x86.sse42.crc32.32.16(i32 %six, i16 u0x3837)
  %nine = call i32 @llvm.x86.sse42.crc32.32.8(i32 %eight, i8 u0x39)
  %narrow = xor i32 %nine, -1
  %one = call i32 @llvm.x86.sse42.crc32.32.8(i32 -1, i8 u0x31)
  %one.wide = zext i32 %one to i64
  %all = call i64 @llvm.x86.sse42.crc32.64.64(i64 %one.wide, i64 u0x3938373635343332)
  %wide = xor i64 %all, u0xffffffff
  %square = call <2 x i64> @llvm.x86.pclmulqdq(<2 x i64> <i64 15, i64 0>, <2 x i64> <i64 0, i64 15>, i8 16)
  %square.low = extractelement <2 x i64> %square, i32 0
  %round = call <2 x i64> @llvm.x86.aesni.aesenc(<2 x i64> zeroinitializer, <2 x i64> zeroinitializer)
  %round.high = extractelement <2 x i64> %round, i32 1
  call i32 (ptr, ...) @printf(ptr @format, i32 %narrow, i64 %wide, i64 %square.low, i64 %round.high)
  ret i32 0
}
