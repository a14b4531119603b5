using System;
using System.Collections.Generic;
using System.IO;

namespace Orrery
{
    /// <summary>
    /// The client's end of all the binary subscriptions of one connection. It reads their messages
    /// back into the views that JSON would have given. docs/binary-views.md specifies the format.
    /// </summary>
    public sealed class ViewDecoder
    {
        private const int Continues = 1;
        private const int HasMore = 2;

        private readonly long tickRate;
        private readonly Dictionary<long, ViewReader> subscriptions = new Dictionary<long, ViewReader>();
        private readonly List<byte[]> pieces = new List<byte[]>();

        /// <param name="tickRate">The one in the server's welcome.</param>
        public ViewDecoder(long tickRate) => this.tickRate = Math.Max(1, tickRate);

        /// <summary>Whether a message from the server is a piece of a binary view, and not JSON.</summary>
        public static bool IsBinaryView(byte[] message) => message.Length > 0 && message[0] <= (Continues | HasMore);

        /// <summary>
        /// Takes a binary message. Returns null if the view goes on in a later message, or is of a
        /// subscription that has been forgotten.
        /// </summary>
        /// <exception cref="UnreadableException">Later views of this connection cannot be read either.</exception>
        public View? Read(byte[] message)
        {
            if (!IsBinaryView(message)) throw new UnreadableException("a binary message is not a view");
            if ((message[0] & Continues) == 0) pieces.Clear();
            pieces.Add(message);
            if ((message[0] & HasMore) != 0) return null;
            var bits = JoinPieces();
            var id = bits.Unsigned(0);
            var isSnapshot = bits.Bits(1) == 1;
            if (isSnapshot) subscriptions[id] = new ViewReader(tickRate);
            return subscriptions.TryGetValue(id, out var reader) ? reader.Read(bits, id, isSnapshot) : null;
        }

        /// <summary>Frees what is kept for a subscription that has ended.</summary>
        public void Forget(long subscription) => subscriptions.Remove(subscription);

        private BitReader JoinPieces()
        {
            using var joined = new MemoryStream();
            foreach (var piece in pieces)
            {
                joined.Write(piece, 1, piece.Length - 1);
            }
            pieces.Clear();
            var length = (int)joined.Length;
            joined.SetLength(length + BitReader.Padding);
            return new BitReader(joined.GetBuffer(), length);
        }
    }
}
