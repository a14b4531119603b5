using System;
using System.Buffers.Binary;
using System.Text;

namespace Orrery
{
    /// <summary>Reads the numbers and the text of a binary view, the highest bit of each byte first.</summary>
    internal sealed class BitReader
    {
        /// <summary>The bytes must be followed by this many more, so that a window can be read anywhere.</summary>
        public const int Padding = 8;

        /// <summary>No figure of the format has more binary digits than this.</summary>
        private const int MaxDigits = 56;

        private static readonly UTF8Encoding StrictUtf8 = new UTF8Encoding(false, true);

        private readonly byte[] bytes;
        private readonly long end;
        private long position;

        public BitReader(byte[] bytes, int length)
        {
            this.bytes = bytes;
            end = 8L * length;
        }

        public static UnreadableException OutOfRange() => new UnreadableException("a binary view has a number that is out of range");

        public static string Utf8(ReadOnlySpan<byte> text)
        {
            try
            {
                return StrictUtf8.GetString(text);
            }
            catch (DecoderFallbackException cause)
            {
                throw new UnreadableException("the server has sent text that is not UTF-8", cause);
            }
        }

        /// <summary>The next 57 bits or more, in the highest bits of a number.</summary>
        private ulong Window() => BinaryPrimitives.ReadUInt64BigEndian(bytes.AsSpan((int)(position >> 3))) << (int)(position & 7);

        private void Skip(long count)
        {
            position += count;
            if (position > end) throw new UnreadableException("a binary view ends too early");
        }

        /// <summary>Reads from 1 to 57 bits.</summary>
        public long Bits(int count)
        {
            var value = (long)(Window() >> (64 - count));
            Skip(count);
            return value;
        }

        public long Unsigned(int order)
        {
            var zeros = 0;
            for (var window = (long)Window(); window >= 0; window <<= 1)
            {
                zeros++;
                if (zeros + order > MaxDigits) throw OutOfRange();
            }
            Skip(zeros);
            return Bits(zeros + order + 1) - (1L << order);
        }

        public long Signed(int order)
        {
            var code = Unsigned(order);
            return (code >> 1) ^ -(code & 1);
        }

        public string Text()
        {
            var length = Unsigned(0);
            var start = (position + 7) >> 3;
            Skip(8 * (start + length) - position);
            return Utf8(bytes.AsSpan((int)start, (int)length));
        }
    }
}
