"""groundwell"""
